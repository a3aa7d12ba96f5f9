"""How long work tells its caller how far it has come."""

from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TypeVar

from pentodb.stop import Stop

Progress = Callable[[str, int, int | None], None]
"""Called now and then with what is being done, how much is done, and the total if it is known."""

Part = TypeVar("Part", bound=Sized)

ITEMS_A_REPORT = 10_000


def stoppable(progress: Progress | None, stop: Stop | None) -> Progress:
    """Lets `stop` end any work that reports its progress."""

    def report(doing: str, done: int, total: int | None) -> None:
        if stop:
            stop.check()
        if progress:
            progress(doing, done, total)

    return report


def reporting(
    parts: Iterable[Part], progress: Progress, doing: str, total: int | None = None
) -> Iterator[Part]:
    """The parts, with a count of their items now and then. A short run passes in silence."""
    count = 0
    for part in parts:
        if (count := count + len(part)) >= ITEMS_A_REPORT:
            progress(doing, count, total)
        yield part
