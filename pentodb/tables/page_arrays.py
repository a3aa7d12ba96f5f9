"""Pages as arrays of values, with one of WON, LOST, DRAWN and OPEN for each slot."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from pentodb.game.arrays.rules import Numbers
from pentodb.game.value import DRAWN, LOST, OPEN, WON
from pentodb.records.arrays import Records
from pentodb.records.record import Origin
from pentodb.tables.numbering import Numbering
from pentodb.tables.packing import PLANE_BYTES, SLOTS, Page, planes_of

Values = NDArray[np.int8]
Entries = NDArray[np.uint8]
"""For each slot its bits, the lowest first: known, lost, drawn and trusted."""

VALUE_OF = np.array([OPEN, WON, OPEN, LOST, OPEN, DRAWN, OPEN, LOST] * 2, np.int8)
ORIGIN_OF = np.repeat([Origin.TABLE, Origin.TRUSTED], 8)


def _planes(packed: Sequence[bytes]) -> NDArray[np.uint8]:
    """By set, page and byte."""
    pages = list(map(planes_of, packed))
    size = max(map(len, pages), default=PLANE_BYTES)
    octets = np.frombuffer(b"".join([page.ljust(size, b"\0") for page in pages]), np.uint8)
    return octets.reshape(-1, size // PLANE_BYTES, PLANE_BYTES).swapaxes(0, 1)


def _entries(bits: Iterable[NDArray]) -> Entries:
    return reduce(np.bitwise_or, (plane << number for number, plane in enumerate(bits)))


def entries_at(packed: Sequence[bytes], pages: Numbers, slots: Numbers) -> Entries:
    """For each slot, counted within one of the `packed` pages."""
    octets, places = slots >> 3, (slots & 7).astype(np.uint8)
    return _entries(plane[pages, octets] >> places & 1 for plane in _planes(packed))


def entries_in(numbers: Numbering, first: int, packed: Sequence[bytes]) -> Entries:
    """For all the slots of some pages in a row."""
    entries = _entries(np.unpackbits(_planes(packed), axis=2, bitorder="little"))
    sizes = np.diff(numbers.pages[first : first + len(packed) + 1])
    return entries[np.arange(SLOTS) < sizes[:, None]]


def values_in(numbers: Numbering, first: int, packed: Sequence[bytes]) -> Values:
    return VALUE_OF[entries_in(numbers, first, packed)]


def page_of(values: NDArray[np.integer]) -> Page:
    planes = np.packbits([values != OPEN, values == LOST, values == DRAWN], 1, "little")
    return Page(*(int.from_bytes(plane.tobytes(), "little") for plane in planes))


def pages_of(numbers: Numbering, records: Records) -> Iterator[tuple[bytes, Page]]:
    """The values of canonical records of the ply."""
    slots = numbers.slots_of(records.states)
    order = np.argsort(slots)
    slots, values = slots[order], records.value[order]
    pages, firsts = np.unique(numbers.page_of(slots), return_index=True)
    for page, rows in zip(pages, np.split(np.arange(len(slots)), firsts[1:]), strict=False):
        page_values = np.full(SLOTS, OPEN, np.int8)
        page_values[slots[rows] - numbers.pages[page]] = values[rows]
        yield numbers.keys[page], page_of(page_values)
