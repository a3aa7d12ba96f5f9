"""One count of progress for work that is made of many searches."""

from dataclasses import replace

from pentodb.solve.solver import Solver


class Steps:
    """Its `solver` reports this count in place of each search's own, which would restart at 0."""

    def __init__(self, solver: Solver, doing: str, total: int, done: int = 0) -> None:
        self.solver = replace(solver, progress=self._report)
        self._progress = solver.progress
        self._doing, self._done, self._total = doing, done, total

    def advance(self) -> None:
        self._done += 1
        self._report()

    def _report(self, *inner: object) -> None:
        if self._progress:
            self._progress(self._doing, self._done, self._total)
