"""Looks up a long run of positions, thousands at a time."""

from collections.abc import Iterable, Iterator
from itertools import repeat

from pentodb.errors import InputError
from pentodb.rules import Position
from pentodb.solve.answers import Answer, make_answer
from pentodb.solve.lookup import LOOKUPS_WITHOUT_ARRAYS, Lookup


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


def look_up_many(lookup: Lookup, positions: Iterable[Position], moves: bool) -> Iterator[Answer]:
    if moves or lookup.length:
        yield from (lookup.answer(position, moves) for position in positions)
        return
    for group in in_groups(positions, LOOKUPS_WITHOUT_ARRAYS):
        lookup.store.refresh()
        found, counts = lookup.each([position.state for position in group])
        yield from map(make_answer, group, found, repeat(None), counts)
