"""The goals that a proof has to search for, and the records that need each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.records.arrays import Records
from pentodb.records.record import Record
from pentodb.rules import Rules
from pentodb.verify.proof.scratch import Scratch, as_blobs, from_blobs
from pentodb.verify.solver.rules import OwnRules

_THE_GOAL = "state = ? AND beats = ? AND bar = ?"
_EASE = "bar * (1 - 2 * beats)"  # a position's goal of least ease implies its others


class Goal(NamedTuple):
    """To prove: that the player to move `beats` the bar, or that he does not."""

    state: int
    beats: bool
    bar: int


class Needs(NamedTuple):
    """Goals as columns, beside the record that needs each."""

    records: Records
    states: Numbers
    beats: Flags
    bars: Numbers

    def without(self, rows: Flags) -> "Needs":
        return Needs(self.records[~rows], self.states[~rows], self.beats[~rows], self.bars[~rows])

    def goals(self, rules: OwnRules) -> list[Goal]:
        return list(map(Goal, rules.states(self.states), self.beats.tolist(), self.bars.tolist()))


class Item(NamedTuple):
    """A goal, ready to be searched."""

    goal: Goal
    size: int  # the moves that either player has room for
    moves: tuple[int, ...] | None  # if it is proved in parts: those that no record settles

    @property
    def claims(self) -> int:
        return 1 if self.moves is None or self.goal.beats else len(self.moves)


class OpenGoals:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        scratch.executescript(
            """CREATE TABLE goals (state TEXT, beats, bar, size, moves BLOB,
                PRIMARY KEY (state, beats, bar));
            CREATE TABLE needs (state TEXT, beats, bar, record BLOB,
                PRIMARY KEY (state, beats, bar, record)) WITHOUT ROWID"""
        )

    def has(self, goal: Goal) -> bool:
        return any(self._scratch.execute(f"SELECT 1 FROM goals WHERE {_THE_GOAL}", _key(goal)))

    def add(self, items: Sequence[Item]) -> None:
        self._scratch.executemany(
            "INSERT OR IGNORE INTO goals VALUES (?, ?, ?, ?, ?)",
            (
                (*_key(goal), size, None if moves is None else np.array(moves, np.int32).tobytes())
                for goal, size, moves in items
            ),
        )

    def add_needs(self, goals: Sequence[Goal], records: Records) -> None:
        self._scratch.executemany(
            "INSERT OR IGNORE INTO needs VALUES (?, ?, ?, ?)",
            (
                (*_key(goal), blob)
                for goal, blob in zip(goals, as_blobs(records.matrix), strict=True)
            ),
        )

    def hardest(self) -> Iterator[Item]:
        """Each position's hardest goals. Proving those proves its others."""
        return self._items(f"min({_EASE}) FROM goals GROUP BY state, beats", ())

    def next_easier(self, goal: Goal) -> Iterator[Item]:
        """The goal of the same position to try if this one is false, if there is one."""
        ease = goal.bar * (1 - 2 * goal.beats)
        return self._items(
            f"{_EASE} AS ease FROM goals WHERE state = ? AND beats = ? AND ease > ?"
            " ORDER BY ease LIMIT 1",
            (*_key(goal)[:2], ease),
        )

    def _items(self, query: str, parameters: Sequence[object]) -> Iterator[Item]:
        rows = self._scratch.execute(f"SELECT state, beats, bar, size, moves, {query}", parameters)
        for state, beats, bar, size, blob, _ in rows:
            moves = None if blob is None else tuple(np.frombuffer(blob, np.int32).tolist())
            yield Item(Goal(int(state, 16), bool(beats), bar), size, moves)

    def records_needing(self, goal: Goal, rules: Rules) -> list[Record]:
        rows = self._scratch.execute(f"SELECT record FROM needs WHERE {_THE_GOAL}", _key(goal))
        return [Records(rules, from_blobs([blob])).at() for [blob] in rows]

    def clear(self) -> None:
        self._scratch.executescript("DELETE FROM goals; DELETE FROM needs")


def _key(goal: Goal) -> tuple[str, bool, int]:
    return f"{goal.state:x}", goal.beats, goal.bar
