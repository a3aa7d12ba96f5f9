"""What every kind of stored knowledge offers, and how several answer as one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pentodb.errors import CorruptionError
from pentodb.game.value import DRAW, UNKNOWN, Value
from pentodb.records.record import UNBOUNDED, Record
from pentodb.records.tally import Tally
from pentodb.rules import Rules

if TYPE_CHECKING:  # a lookup must not load NumPy
    from pentodb.game.arrays.rules import Numbers
    from pentodb.records.arrays import Records


class Source(Protocol):
    """Its states are canonical. `name` is what an answer gives as its `source`."""

    name: str
    has_lengths: bool

    def get(self, state: int) -> Record | None: ...

    def find(self, states: Numbers) -> Records | None:
        """A row for each state, OPEN where it has no record. It may give None if all are."""

    def records(self, ply: int) -> Iterable[Records]: ...

    def tally(self) -> Tally: ...


class Known(NamedTuple):
    """Most of a `Record`, in the orientation asked, and where it was found."""

    value: Value
    move: int | None
    source: str
    least: int = 0
    most: int = UNBOUNDED

    @property
    def plies_left(self) -> int | None:
        return self.most if self.least == self.most and self.value is not DRAW else None


def value_of(known: Known | Record | None) -> Value:
    return known.value if known else UNKNOWN


def joined(rules: Rules, states: Numbers, answers: Iterable[Records | None]) -> Records:
    """The first source that has a state counts. Later ones that agree narrow its length."""
    from pentodb.records.arrays import Records

    given = filter(None, answers)
    found = next(given, None) or Records.of(rules, states)
    for later in given:
        rows = found.contradictions(later)
        later[rows] = found[rows]
        found.tighten(later)
    return found


class Sources:
    """Answers from an ordered list of sources."""

    def __init__(self, rules: Rules, sources: Sequence[Source]) -> None:
        self._rules, self.sources = rules, sources
        self._orient = rules.symmetry.orient
        # There are few moves, and turning one costs as much as finding a record.
        self._turn_back = cache(rules.symmetry.undo)

    def get(self, state: int) -> Known | None:
        """`find` for one state in any orientation, without NumPy."""
        canonical, turn = self._orient(state)
        name = ""
        for source in self.sources:
            if (name and not source.has_lengths) or not (record := source.get(canonical)):
                continue
            if not name:
                name, (_, value, move, _, _, least, most) = source.name, record
            elif record.value is value and record.least <= most and least <= record.most:
                least = max(least, record.least)
                if record.most < most:
                    move, most = record.move, record.most
            if least == most:
                break
        if not name:
            return None
        if move and move & canonical:
            raise self._illegal_move(name, state)
        return Known(value, move and self._turn_back(turn, move), name, least, most)

    def find(self, states: Numbers) -> Records:
        """A row for each canonical state, OPEN if nothing is known of it."""
        return self._checked(joined(self._rules, states, (s.find(states) for s in self.sources)))

    def _checked(self, found: Records) -> Records:
        for record in found.with_illegal_moves():
            raise self._illegal_move("database", record.state)
        return found

    def get_many(self, states: Numbers) -> Iterator[Known | None]:
        """`get` for each row."""
        import numpy as np

        from pentodb.game.arrays.rules import array_rules
        from pentodb.records.arrays import VALUES

        turns = array_rules(self._rules).canonicalize(states := states.copy())
        answers, names = (
            [source.find(states) for source in self.sources],
            np.full(len(states), None),
        )
        for source, answer in reversed(list(zip(self.sources, answers, strict=True))):
            if answer:
                names[answer.is_known] = source.name
        found = self._checked(joined(self._rules, states, answers))
        found.turn_moves(np.array(self._rules.symmetry.inverses)[turns])
        moves = (*self._rules.placements, None)  # NO_MOVE is -1
        columns = (
            column.tolist() for column in (found.value, found.move, names, found.least, found.most)
        )
        for value, move, name, least, most in zip(*columns, strict=True):
            yield name and Known(VALUES[value], moves[move], name, least, most)

    def records(self, ply: int) -> Iterator[Records]:
        """Each position at the ply once."""
        for number, source in enumerate(self.sources):
            for part in source.records(ply):
                for earlier in self.sources[:number]:
                    if held := earlier.find(part.states):
                        part = part[~held.is_known]
                yield part

    def tallies(self) -> list[Tally]:
        return [source.tally() for source in self.sources]

    def _illegal_move(self, name: str, state: int) -> CorruptionError:
        position = self._rules.describe(state)
        return CorruptionError(f"the {name} holds an illegal move for {position}")
