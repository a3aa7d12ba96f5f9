"""Runs batches on a Dask cluster, whose workers may join, leave or die at any time."""

import asyncio
import logging
import pickle
import sys
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any

from distributed import Client, KilledWorker
from distributed.comm import get_address_host_port

from pentodb.errors import ClusterError, InputError, PentodbError, Stopped
from pentodb.jobs.remote import VERSION_CHECK
from pentodb.jobs.runner import TICK_SECONDS, Job, Runner
from pentodb.stop import Stop
from pentodb.version import VERSION

CONNECT_SECONDS = 10
CLOSE_SECONDS = 1
ROLL_CALL_SECONDS = 1
MOST_FAILURES = 4

_OURS = f"pentodb {VERSION} on Python {sys.version_info.major}.{sys.version_info.minor}"

_log = logging.getLogger("pentodb")


@dataclass(eq=False)
class _Order:
    """One batch, through all the attempts that it takes."""

    work: bytes
    result: Future[Any] = field(default_factory=Future)
    attempt: Any = None
    allowed: set[str] | None = None
    failures: int = 0

    def release(self) -> None:
        if attempt := self.attempt:
            attempt.release()


class ClusterRunner(Runner):
    batch_seconds = 0.5

    def __init__(self, address: str) -> None:
        super().__init__()
        self._address = address
        self._client = _connect(address)
        self._loop: Any = self._client.loop
        self._orders: dict[Future[Any], _Order] = {}
        self._failed: SimpleQueue[tuple[_Order, Any, BaseException]] = SimpleQueue()
        self._refused: dict[str, str] = {}
        self._accepted: set[str] = set()
        self._called_at = -float("inf")
        self._said_waiting = False
        # Never 0: a batch can wait for a worker, and a run with nothing to do needs none.
        self.workers = 1

    def _submit(self, function: Job, batch: Any, stop: Stop) -> Future[Any]:
        order = _Order(pickle.dumps((function, batch)))
        self._orders[order.result] = order
        self._attempt(order)
        return order.result

    def _attempt(self, order: _Order) -> None:
        order.allowed = set(self._accepted) if self._refused else None
        try:
            order.attempt = self._client.submit(
                eval,
                "exec(check) or answer",
                {"check": VERSION_CHECK, "wanted": _OURS, "work": order.work},
                pure=False,
                workers=order.allowed,
            )
        except Exception as error:
            raise self._lost(error) from None
        self._loop.add_callback(self._collect, order, order.attempt)

    async def _collect(self, order: _Order, attempt: Any) -> None:
        """Runs in Dask's own thread, so that a slow or dead worker blocks nothing."""
        try:
            worker, has, result = await attempt
            if result is None:
                raise _Refusal(worker, has)
            if self._orders.pop(order.result, None):
                order.attempt = None
                order.result.set_result(pickle.loads(result))
        except Exception as error:
            self._failed.put((order, attempt, error))

    def _tend(self, tick: Callable[[], None]) -> None:
        self._tick = tick
        while not self._failed.empty():
            order, attempt, error = self._failed.get()
            if order.result in self._orders and attempt is order.attempt:
                self._retry(order, error)
        if time.monotonic() - self._called_at > ROLL_CALL_SECONDS:
            self._call_roll()

    def _retry(self, order: _Order, error: BaseException) -> None:
        if isinstance(error, _Refusal):
            self._refuse(*error.args)
        elif isinstance(error, KilledWorker | CancelledError | Stopped):
            self._call_roll()
            order.failures += 1
            if order.failures >= MOST_FAILURES:
                raise ClusterError(f"a batch failed {order.failures} times: {error}")
        elif isinstance(error, PentodbError):
            raise error
        else:
            raise ClusterError(f"a worker failed with {type(error).__name__}: {error}") from error
        self._attempt(order)

    def _refuse(self, worker: str, has: str) -> None:
        if worker not in self._refused:
            self._refused[worker] = f"the worker {worker} has {has}, and this is {_OURS}"
            self._call_roll()
            _log.warning("Refused: %s.", self._refused.get(worker, worker))

    def _call_roll(self) -> None:
        """Learns which workers there are, and moves the batches that waited for departed ones."""
        threads = self._count_threads()
        self._called_at = time.monotonic()
        self._refused = {worker: why for worker, why in self._refused.items() if worker in threads}
        self._accepted = threads.keys() - self._refused.keys()
        self.workers = max(1, sum(threads[worker] for worker in self._accepted))
        if self._refused and not self._accepted:
            raise ClusterError(f"every worker was refused: {next(iter(self._refused.values()))}")
        if not threads and not self._said_waiting:
            _log.warning("Waiting for workers to join %s.", self._address)
        self._said_waiting = not threads
        for order in list(self._orders.values()):
            if order.allowed and not order.allowed & self._accepted:
                order.release()
                self._attempt(order)

    def _count_threads(self) -> dict[str, int]:
        """Each worker's threads. It ticks as it waits, since a frozen scheduler never answers."""

        async def ask() -> dict[str, int]:
            return await self._client.nthreads(asynchronous=True)

        asked = asyncio.run_coroutine_threadsafe(ask(), self._loop.asyncio_loop)
        deadline = time.monotonic() + CONNECT_SECONDS
        try:
            while not wait([asked], TICK_SECONDS).done:
                self._tick()
                if time.monotonic() > deadline:
                    raise self._lost(f"it has not answered for {CONNECT_SECONDS} seconds")
        finally:
            asked.cancel()
        if error := asked.exception():
            raise self._lost(error)
        return asked.result()

    def _lost(self, error: object) -> ClusterError:
        return ClusterError(f"lost the scheduler at {self._address}: {error}")

    def _abandon(self, futures: set[Future[Any]]) -> None:
        for future in futures:
            if order := self._orders.pop(future, None):
                order.release()

    def _close(self) -> None:
        with suppress(OSError):  # a scheduler that is gone cannot be told goodbye
            self._client.close(timeout=CLOSE_SECONDS)


class _Refusal(Exception):
    """A worker has the wrong version. The arguments are its address and what it has."""


def _connect(address: str) -> Client:
    address = address.strip()
    try:
        host, port = get_address_host_port(address)
    except (ValueError, NotImplementedError):
        host, port = "", 0
    if not host or not 0 < port < 65536:
        raise InputError(f"{address!r} is not a scheduler's address, such as tcp://host:8786")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError) as error:  # TypeError: tls:// without Dask's TLS settings
        cause = error.__cause__ or error
        raise ClusterError(f"cannot reach a Dask scheduler at {address}: {cause}") from None
