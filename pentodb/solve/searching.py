"""The workers and the write buffer that the solver uses while it searches."""

from collections.abc import Generator
from contextlib import closing
from typing import Self

import numpy as np

from pentodb.game.arrays.rules import Numbers
from pentodb.jobs import open_runner
from pentodb.progress import Progress
from pentodb.records.arrays import LOST, Records
from pentodb.solve.buffer import WriteBuffer
from pentodb.solve.kernel import EXACTLY, kernel_for
from pentodb.solve.parallel import ParallelSearch
from pentodb.solve.probe import as_known
from pentodb.stop import Stop
from pentodb.store.sources import Known


class Searching:
    """For a `with` block, at whose end it commits."""

    def __init__(
        self,
        buffer: WriteBuffer,
        workers: int | None,
        scheduler: str | None,
        progress: Progress | None,
        stop: Stop | None,
        length: bool,
    ) -> None:
        if buffer.saves:
            buffer.stored.create()  # fail now, not after a long search, if it cannot be written
        kernel_for(buffer.rules).prepare(length)
        self._progress = progress
        self._stop, self._within = stop, EXACTLY if length else None
        self._buffer, self._arrays = buffer, buffer.arrays
        self._runner = open_runner(workers, scheduler)
        self._search = ParallelSearch(self._buffer, self._runner, self._tick, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._runner:
            self.commit()

    def commit(self) -> None:
        self._buffer.commit(self._stop)

    def prove(self, state: int) -> Known:
        return as_known(self._search.prove(self._arrays.rows([state]), self._within))[0]

    def prove_lines(self, states: list[int]) -> dict[int, int]:
        """Proves and stores best play from each state. Returns the move made in each on the way."""
        played: dict[int, int] = {}
        records = self._search.prove_array(self._arrays.rows(states), EXACTLY)
        while records := records[records.length > 0]:
            lost = records.value == LOST
            records.move[lost] = self._search.longest_defences(records[lost])
            if false := records[~records.has_move]:
                raise false.false_length("no move lasts so long")
            after = self._search.prove_array(records.after_moves(), EXACTLY)
            if false := records[(after.value != -records.value) | (after.most != records.most - 1)]:
                raise false.false_length("its best move does not bear that out")
            played.update((record.state, record.move or 0) for record in records)
            records = after
        self.commit()
        return played

    def prove_all(self, states: list[int]) -> Generator[tuple[int, Known], None, None]:
        """Searches one state of each class, and gives the others their images of its move."""
        symmetries = self._arrays.canonicalize(rows := self._arrays.rows(states))
        classes: dict[int, list[int]] = {}
        for number, canonical in enumerate(self._arrays.states(rows)):
            classes.setdefault(canonical, []).append(number)
        members = list(classes.values())
        with closing(self._search.prove_each(self._arrays.rows(classes), self._within)) as answers:
            for done, records in answers:
                groups = [members[row] for row in done.tolist()]
                numbers = [number for group in groups for number in group]
                records = records[np.arange(len(done)).repeat(list(map(len, groups)))]
                records.map_moves_back(symmetries[numbers])
                yield from zip((states[n] for n in numbers), as_known(records), strict=True)

    def prove_array(self, states: Numbers) -> Records:
        """The records of canonical states, of which repeats are searched once."""
        classes, numbers = np.unique(states, axis=0, return_inverse=True)
        return self._search.prove_array(classes, self._within, self._progress)[numbers.ravel()]

    def _tick(self) -> None:
        if self._stop:
            self._stop.check()
        if self._buffer.is_commit_due():
            self.commit()
