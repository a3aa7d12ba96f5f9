"""Pages as arrays of values, with one of WON, LOST, DRAWN and OPEN for each slot."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pentodb.game.arrays.rules import Numbers
from pentodb.records.arrays import DRAWN, LOST, OPEN, WON, Records
from pentodb.tables.numbering import Numbering
from pentodb.tables.packing import PLANE_BYTES, SLOTS, Page, planes_of

Values = NDArray[np.int8]

# By the bits known, lost and drawn, the lowest first.
_VALUES = np.array([OPEN, WON, OPEN, LOST, OPEN, DRAWN, OPEN, LOST], np.int8)


def _planes(packed: Sequence[bytes]) -> NDArray[np.uint8]:
    return np.frombuffer(b"".join(map(planes_of, packed)), np.uint8).reshape(-1, 3, PLANE_BYTES)


def values_at(packed: Sequence[bytes], pages: Numbers, slots: Numbers) -> Values:
    """For each slot, counted within one of the `packed` pages."""
    bits = _planes(packed)[pages, :, slots >> 3] >> (slots & 7).astype(np.uint8)[:, None] & 1
    return _VALUES[bits[:, 0] | bits[:, 1] << 1 | bits[:, 2] << 2]


def values_in(numbers: Numbering, first: int, packed: Sequence[bytes]) -> Values:
    """For all the slots of some pages in a row."""
    bits = np.unpackbits(_planes(packed), axis=2, bitorder="little")
    sizes = np.diff(numbers.pages[first : first + len(packed) + 1])
    return _VALUES[
        (bits[:, 0] | bits[:, 1] << 1 | bits[:, 2] << 2)[np.arange(SLOTS) < sizes[:, None]]
    ]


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
