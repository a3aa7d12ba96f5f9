"""How long work tells its caller how far it has come."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pentodb.stop import Stop

Progress = Callable[[str, int, int | None], None]
"""Called now and then with what is being done, how much is done, and the total if it is known."""

Item = TypeVar("Item")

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
    items: Iterable[Item], progress: Progress, doing: str, total: int | None = None
) -> Iterator[Item]:
    """The items, with a report now and then. A short run of them passes in silence."""
    for count, item in enumerate(items, 1):
        if not count % ITEMS_A_REPORT:
            progress(doing, count, total)
        yield item
