"""What every kind of stored knowledge offers, and how a list of them answers as one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from pentodb.errors import ConflictError, CorruptionError
from pentodb.game.bits import ply_of
from pentodb.game.value import CODES, DRAW, UNKNOWN, VALUES, Value
from pentodb.records.record import Record, say
from pentodb.records.score import UNBOUNDED, Score
from pentodb.records.tally import Tally
from pentodb.rules import Rules

if TYPE_CHECKING:  # a lookup must not load NumPy
    from pentodb.game.arrays.rules import Numbers
    from pentodb.records.arrays import Records

REPAIR = "`pentodb verify --repair` removes what is in doubt from the database"

_score_of = cache(Score.of)


class Source(Protocol):
    """Its states are canonical. `name` is what an answer gives as its `source`."""

    name: str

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

    def lacks(self, length: bool) -> bool:
        """Whether the value is open, or the `length` is asked for and open. A draw has none."""
        return self.value is UNKNOWN or (
            length and self.least != self.most and self.value is not DRAW
        )

    def score(self, ply: int) -> Score:
        return _score_of(CODES[self.value], self.least, self.most, ply)

    def say(self) -> str:
        return say(self.value, self.least, self.most)


@cache
def known_from(score: Score, ply: int = 0) -> Known:
    """With no move, and from no source."""
    return Known(VALUES[score.value], None, "", *score.lengths(ply))


def value_of(known: Known | Record | None) -> Value:
    return known.value if known else UNKNOWN


class Sources:
    """Asks every source, and joins what they say. If they disagree, that is a ConflictError.

    An answer is named after the first source that has one.
    """

    def __init__(self, rules: Rules, sources: Sequence[Source]) -> None:
        self.rules, self.sources = rules, sources
        self._orient = rules.symmetry.orient
        # There are few moves, and rotating one costs as much as finding a record.
        self._rotate_back = cache(rules.symmetry.undo)

    def without(self, kind: type) -> Sources:
        return Sources(self.rules, [each for each in self.sources if not isinstance(each, kind)])

    def get(self, state: int) -> Known | None:
        """`find` for one state in any orientation, without NumPy."""
        canonical, symmetry = self._orient(state)
        found = None
        for source in self.sources:
            if record := source.get(canonical):
                _, value, move, _, _, least, most = record
                if move:
                    if move & canonical:
                        raise self._illegal_move(source.name, state)
                    move = self._rotate_back(symmetry, move)
                known = Known(value, move, source.name, least, most)
                found = self.joined(state, found, known) if found else known
        if found and not found.move:
            ending = self.rules.value_at_end(ply_of(state))
            if found.value is not ending and not self.rules.count_legal(state):
                raise self._conflict(state, found, f"the game is over, and it is a {ending}")
        return found

    def joined(self, state: int, first: Known, later: Known) -> Known:
        """`Records.tighten` for one state."""
        if first.value is UNKNOWN:
            return later
        score = (before := first.score(0)) & later.score(0)
        if score.is_empty:
            raise self._conflict(state, first, f"the {later.source} has it as {later.say()}")
        if score == before and (first.move or not later.move):
            return first
        move = later.move if score.low > before.low or not first.move else None
        return known_from(score)._replace(move=move or first.move, source=first.source)

    def find(self, states: Numbers) -> Records:
        """A row for each canonical state, OPEN if nothing is known of it."""
        return self._join_all(states, (source.find(states) for source in self.sources))

    def _join_all(self, states: Numbers, answers: Iterable[Records | None]) -> Records:
        """Where something is amiss, `get` raises the error, since it can name the sources."""
        from pentodb.records.arrays import Records
        from pentodb.records.deduction import values_at_end

        given = filter(None, answers)
        if not (found := next(given, None)):
            return Records.of(self.rules, states)
        for later in given:
            for row in found.contradictions(later)[:1]:
                self.get(found.at(row).state)
                later.refuse_conflicts(found, "another source")
            found.tighten(later)
        for record in found.with_illegal_moves():
            raise self._illegal_move("database", record.state)
        odd = found.states[found.is_known & ~found.has_move & (found.value != values_at_end(found))]
        for state in found.arrays.states(odd[found.arrays.count_legal(odd) == 0][:1]):
            self.get(state)
        return found

    def get_many(self, states: Numbers) -> Iterator[Known | None]:
        """`get` for each row."""
        import numpy as np

        from pentodb.game.arrays.rules import array_rules

        symmetries = array_rules(self.rules).canonicalize(states := states.copy())
        answers = [source.find(states) for source in self.sources]
        names = np.full(len(states), None)
        for source, answer in reversed(list(zip(self.sources, answers, strict=True))):
            if answer:
                names[answer.is_known] = source.name
        found = self._join_all(states, answers)
        found.map_moves_back(symmetries)
        moves = (*self.rules.placements, None)  # NO_MOVE is -1
        columns = (
            each.tolist() for each in (found.value, found.move, names, found.least, found.most)
        )
        for value, move, name, least, most in zip(*columns, strict=True):
            yield name and Known(VALUES[value], moves[move], name, least, most)

    def records(self, ply: int) -> Iterator[Records]:
        """Each position at the ply once, as the first source that has it gives it."""
        for number, source in enumerate(self.sources):
            for part in source.records(ply):
                for earlier in self.sources[:number]:
                    if held := earlier.find(part.states):
                        part.refuse_conflicts(held, f"the {earlier.name}")
                        part = part[~held.is_known]
                yield part

    def tallies(self) -> list[Tally]:
        return [source.tally() for source in self.sources]

    def tally(self) -> Tally:
        """Counts each position once. Only a ply that two sources share has to be read for that."""
        total = Tally()
        for number, source in enumerate(self.sources):
            tally, earlier = source.tally(), Sources(self.rules, self.sources[:number])
            total.costliest += tally.costliest
            for ply, row in tally.plies.items():
                is_shared = ply in total.plies
                total.add(ply, row)
                for part in earlier.records(ply) if is_shared else ():
                    from pentodb.records.counting import count

                    if again := source.find(part.states):
                        count(total, again[again.is_known], -1)
        return total

    def _conflict(self, state: int, known: Known, fact: str) -> ConflictError:
        position = self.rules.describe(state)
        return ConflictError(
            f"the {known.source} has {position} as {known.say()}, but {fact}; {REPAIR}"
        )

    def _illegal_move(self, name: str, state: int) -> CorruptionError:
        position = self.rules.describe(state)
        return CorruptionError(f"the {name} holds an illegal move for {position}; {REPAIR}")
