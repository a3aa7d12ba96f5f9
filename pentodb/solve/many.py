"""Looks up a long run of positions, thousands at a time."""

from collections.abc import Iterable, Iterator

from pentodb.errors import InputError
from pentodb.rules import Position
from pentodb.solve.answers import Answer
from pentodb.solve.lookup import NOTHING, look_up, make_answer
from pentodb.store.store import Store

GROUP = 8192  # fewer are looked up one by one, which spares loading NumPy


def in_groups(positions: Iterable[Position], size: int) -> Iterator[list[Position]]:
    """If reading fails, the positions before the failure come first, and then its error."""
    group: list[Position] = []
    try:
        for position in positions:
            group.append(position)
            if len(group) == size:
                yield group
                group = []
    except InputError:
        yield group
        raise
    yield group


def look_up_many(
    store: Store, positions: Iterable[Position], moves: bool, line: bool
) -> Iterator[Answer]:
    is_long = False
    for group in in_groups(positions, 1 if moves or line else GROUP):
        if is_long := is_long or len(group) == GROUP:
            yield from _look_up_group(store, group)
        else:
            yield from (look_up(store, position, moves=moves, line=line) for position in group)


def _look_up_group(store: Store, group: list[Position]) -> Iterator[Answer]:
    from pentodb.game.arrays.rules import array_rules

    states = (arrays := array_rules(store.rules)).rows(position.state for position in group)
    counts = arrays.count_legal(states).tolist()
    for position, known, count in zip(group, store.known.get_many(states), counts, strict=True):
        yield (
            make_answer(position, known or NOTHING, None, count)
            if count
            else look_up(store, position)
        )
