"""What all runners share: keeping the workers fed, and handing results back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

from pentodb.stop import Stop

Batch = TypeVar("Batch")
Result = TypeVar("Result")
Job = Callable[[Any, Stop], Any]

WAIT: Any = object()
"""In place of a batch: none is ready until some result has come back."""
_NO_MORE: Any = object()

TICK_SECONDS = 0.01  # workers go on for up to this long after a move's time is up
BATCHES_PER_WORKER = 4  # enough to keep a worker busy while the caller commits


class Runner(ABC):
    workers: int
    """How many threads take batches. On a cluster it changes as workers come and go."""

    batch_seconds: float
    """How long a batch should run, so that sending it and collecting it cost little in all."""

    def __init__(self) -> None:
        self._in_flight: dict[Stop, set[Future[Any]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            for stop in list(self._in_flight):
                self._end_run(stop)
        finally:
            self._close()

    def run(
        self,
        function: Callable[[Batch, Stop], Result],
        batches: Iterable[Batch],
        tick: Callable[[], None] = lambda: None,
    ) -> Generator[Result, None, None]:
        """Yields `function(batch, stop)` for each batch, as they finish.

        Batches are taken only as workers need them. `tick` is called many times a second, also
        while nothing finishes, and may raise to end the run. However the run ends, `stop` is set.
        """
        stop = Stop()
        running = self._in_flight[stop] = set()
        finished: SimpleQueue[Future[Result]] = SimpleQueue()
        source = iter(batches)
        exhausted = False
        try:
            while True:
                tick()
                self._tend(tick)
                while not exhausted and len(running) < BATCHES_PER_WORKER * self.workers:
                    batch = next(source, _NO_MORE)
                    if (exhausted := batch is _NO_MORE) or batch is WAIT:
                        break
                    running.add(future := self._submit(function, batch, stop))
                    future.add_done_callback(finished.put)
                if exhausted and not running:
                    return
                try:
                    done = finished.get(timeout=TICK_SECONDS)
                except Empty:
                    continue
                running.remove(done)
                yield done.result()
        finally:
            self._end_run(stop)

    def _end_run(self, stop: Stop) -> None:
        stop.set()
        if running := self._in_flight.pop(stop, None):
            self._abandon(running)

    @abstractmethod
    def _submit(self, function: Job, batch: Any, stop: Stop) -> Future[Any]: ...

    @abstractmethod
    def _abandon(self, futures: set[Future[Any]]) -> None:
        """Cancels the futures of a run whose `stop` has been set, or waits for them to end."""

    def _tend(self, tick: Callable[[], None]) -> None:  # noqa: B027
        """Called between results, to look after workers that have joined or failed."""

    @abstractmethod
    def _close(self) -> None: ...
