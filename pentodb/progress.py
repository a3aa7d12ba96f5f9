"""How long work tells its caller how far it has come."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Progress = Callable[[str, int, int | None], None]
"""Called now and then with what is being done, how much is done, and the total if it is known."""

Item = TypeVar("Item")

ITEMS_A_REPORT = 10_000


def reporting(
    items: Iterable[Item], progress: Progress | None, doing: str, total: int | None = None
) -> Iterator[Item]:
    """The items, with a report now and then. A short run of them passes in silence."""
    for count, item in enumerate(items, 1):
        if progress and not count % ITEMS_A_REPORT:
            progress(doing, count, total)
        yield item
