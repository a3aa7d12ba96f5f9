"""Looks up a long run of positions, thousands at a time."""

from collections.abc import Iterable, Iterator
from itertools import repeat

from pentodb.errors import InputError
from pentodb.rules import Position
from pentodb.solve.answers import Answer
from pentodb.solve.lookup import LOOKUPS_WITHOUT_ARRAYS as GROUP
from pentodb.solve.lookup import look_up, look_up_states, make_answer, probed
from pentodb.store.store import Store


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
    if moves or line:
        yield from (look_up(store, position, moves=moves, line=line) for position in positions)
        return
    for group in in_groups(positions, GROUP):
        store.refresh()
        found, counts = look_up_states(store, states := [position.state for position in group])
        yield from map(
            make_answer, group, probed(store, states, found, False), repeat(None), counts
        )
