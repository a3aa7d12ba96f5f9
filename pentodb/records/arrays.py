"""Many records in one array."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pentodb.errors import ConflictError
from pentodb.game.arrays.lookups import NO_MOVE
from pentodb.game.arrays.rules import ArrayRules, Flags, Numbers, array_rules, plies_of
from pentodb.game.game import Game
from pentodb.game.value import CODES, DRAWN, LOST, OPEN, VALUES, WON  # noqa: F401
from pentodb.records.record import Origin, Record
from pentodb.records.score import UNBOUNDED, Score

FIELDS = 6
VALUE, MOVE, ORIGIN, NODES, LEAST, MOST = range(-FIELDS, 0)  # for compiled code
NO_LENGTH = -1
_ADVICE = "check the database with `pentodb verify --level proof"

Rows = Numbers | Flags | slice | list[int]


class _Column:
    def __init__(self, index: int) -> None:
        self._index = index

    def __get__(self, records: "Records", owner: object = None) -> Numbers:
        return records.matrix[:, self._index]

    def __set__(self, records: "Records", numbers: Numbers | int) -> None:
        records.matrix[:, self._index] = numbers


class Records:
    """The fields of `Record` as columns. Rows are chosen as in NumPy, so only a slice is a view.

    A value is WON, LOST, DRAWN, or OPEN if it is not known. A move is its number, or NO_MOVE.
    """

    __slots__ = "rules", "matrix"
    value, move, origin = _Column(VALUE), _Column(MOVE), _Column(ORIGIN)
    nodes, least, most = _Column(NODES), _Column(LEAST), _Column(MOST)

    def __init__(self, rules: Game, matrix: Numbers) -> None:
        self.rules, self.matrix = rules, matrix

    @staticmethod
    def of(
        rules: Game,
        states: Numbers,
        value: NDArray[np.integer] | int = OPEN,
        move: Numbers | int = NO_MOVE,
        origin: Numbers | int = Origin.SEARCH,
    ) -> "Records":
        matrix = np.empty((len(states), rules.words + FIELDS), np.int64)
        matrix[:, :VALUE], matrix[:, NODES:] = states, (0, 0, UNBOUNDED)
        matrix[:, VALUE], matrix[:, MOVE], matrix[:, ORIGIN] = value, move, origin
        return Records(rules, matrix)

    @staticmethod
    def scored(
        rules: Game, states: Numbers, score: Score, move: Numbers | int, origin: Numbers | int
    ) -> "Records":
        records = Records.of(rules, states, score.value, move, origin)
        records.least, records.most = score.lengths(records.ply)
        return records

    @staticmethod
    def listed(rules: Game, records: Sequence[Record] = ()) -> "Records":
        made = Records.of(rules, array_rules(rules).rows(record.state for record in records))
        for row, (_, value, move, *rest) in zip(made.matrix, records, strict=True):
            row[VALUE:] = CODES[value], rules.placement_index[move] if move else NO_MOVE, *rest
        return made

    @staticmethod
    def joined(parts: Iterable["Records"]) -> "Records":
        """There must be a part."""
        parts = list(parts)
        return Records(parts[0].rules, np.concatenate([part.matrix for part in parts]))

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, rows: Rows) -> "Records":
        return Records(self.rules, self.matrix[rows])

    def __setitem__(self, rows: Rows, records: "Records") -> None:
        self.matrix[rows] = records.matrix

    def __iter__(self) -> Iterator[Record]:
        moves, origins = self.rules.placements, tuple(Origin)
        rows = zip(self.arrays.states(self.matrix), self.matrix[:, VALUE:].tolist(), strict=True)
        for state, (value, number, origin, *rest) in rows:
            move = None if number == NO_MOVE else moves[number]
            yield Record(state, VALUES[value], move, origins[origin], *rest)

    def at(self, row: int | np.integer = 0) -> Record:
        return next(iter(self[[int(row)]]))

    def copy(self) -> "Records":
        return Records(self.rules, self.matrix.copy())

    def chunks(self, size: int) -> Iterator["Records"]:
        return (self[start : start + size] for start in range(0, len(self), size))

    @property
    def arrays(self) -> ArrayRules:
        return array_rules(self.rules)

    @property
    def states(self) -> Numbers:
        return self.matrix[:, :VALUE]

    @property
    def ply(self) -> Numbers:
        return plies_of(self.matrix)

    @property
    def score(self) -> Score:
        return Score.of(self.value, self.least, self.most, self.ply)

    @property
    def is_known(self) -> Flags:
        return self.value != OPEN

    @property
    def has_move(self) -> Flags:
        return self.move != NO_MOVE

    @property
    def lacks_move(self) -> Flags:
        """Whether it is a win or a draw without a move, as a table's are."""
        return self.is_known & (self.value != LOST) & ~self.has_move

    @property
    def is_exact(self) -> Flags:
        """Whether the length is known. A draw has none to find."""
        return (self.least == self.most) | (self.value == DRAWN)

    @property
    def length(self) -> Numbers:
        """Each one's `plies_left`, or NO_LENGTH for a draw and for one that is only bounded."""
        return np.where((self.least == self.most) & (self.value != DRAWN), self.most, NO_LENGTH)

    @property
    def has_bounds(self) -> Flags:
        return (self.least > 0) | (self.most != UNBOUNDED)

    def canonicalize(self) -> None:
        """Replaces states and moves by their canonical images, in place."""
        self._map_moves(self.arrays.canonicalize(self.matrix))

    def map_moves_back(self, symmetries: Numbers) -> None:
        """From canonical states to those that the `symmetries` had made canonical."""
        self._map_moves(np.array(self.rules.symmetry.inverses)[symmetries])

    def _map_moves(self, symmetries: Numbers) -> None:
        rows = np.flatnonzero(self.has_move)
        self.move[rows] = self.arrays.lookups.move_images[symmetries[rows], self.move[rows]]

    def after_moves(self) -> Numbers:
        """The state that each move leads to. Each record must have one."""
        return self.states | self.arrays.lookups.placements[self.move]

    def with_illegal_moves(self) -> "Records":
        moving = self[self.has_move]
        return moving[~self.arrays.are_legal(moving.states, moving.move)]

    def _rows_that_differ(self, other: "Records") -> Numbers:
        """Where both are known, and not alike. Only these few rows need their scores."""
        differ = (self.value != other.value) | (self.has_move != other.has_move)
        differ |= (self.least != other.least) | (self.most != other.most)
        return np.flatnonzero(differ & self.is_known & other.is_known)

    def contradictions(self, other: "Records") -> Numbers:
        """The rows at which records of the same states cannot both be true."""
        rows = self._rows_that_differ(other)
        return rows[(self[rows].score & other[rows].score).is_empty] if len(rows) else rows

    def refuse_conflicts(self, held: "Records", holder: str) -> None:
        for row in self.contradictions(held)[:1]:
            new, old = self.at(row), held.at(row)
            raise ConflictError(
                f"{self.rules.describe(new.state)} is given as {new.say()}, but {holder} has it as "
                f"{old.say()}; {_ADVICE}{' --length' * (new.value is old.value)}`"
            )

    def false_length(self, fact: str) -> ConflictError:
        """The error for the first record, whose length the `fact` contradicts."""
        record = self.at()
        return ConflictError(
            f"{self.rules.describe(record.state)} is stored as {record.say()}, but {fact}; "
            f"{_ADVICE} --length`"
        )

    def tighten(self, other: "Records") -> Numbers:
        """Adds what other records of the same states, which agree, know. Returns changed rows."""
        changed = ~self.is_known & other.is_known
        rows = self._rows_that_differ(other)
        np.copyto(self.matrix, other.matrix, where=changed[:, None])
        if len(rows):
            ours, theirs = self[rows], other[rows]
            low, high = both = (score := ours.score) & theirs.score
            takes_move = theirs.has_move & (~ours.has_move | (low > score.low))
            changed[rows] = narrows = takes_move | (low > score.low) | (high < score.high)
            ours.least, ours.most = both.lengths(ours.ply)
            ours.move[takes_move] = theirs.move[takes_move]
            ours.origin[theirs.origin == Origin.TRUSTED] = Origin.TRUSTED
            ours.nodes += theirs.nodes
            self[rows[narrows]] = ours[narrows]
        return np.flatnonzero(changed)
