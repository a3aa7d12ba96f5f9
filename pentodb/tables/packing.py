"""A page: the values in 4,096 slots of a table, as sets of bits."""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from operator import or_
from typing import NamedTuple

from pentodb.errors import CorruptionError
from pentodb.game.value import DRAW, LOSS, WIN, Value

SLOTS = 4096
PLANE_BYTES = SLOTS // 8
VALUE_BYTES = 3 * PLANE_BYTES  # a fourth set follows only if some value is trusted
NUMBER_BYTES = 3  # in a key, for each move and for the page's number
_RAW_DEFLATE = -15


def page_key(ply: int, moves: Iterable[int], page: int) -> bytes:
    """Keys sort as their pages' slots do."""
    return bytes([ply]) + b"".join(number.to_bytes(NUMBER_BYTES) for number in (*moves, page))


@lru_cache(20_000)
def planes_of(packed: bytes) -> bytes:
    """The sets, one after another, the lowest bit first. A missing page is empty."""
    try:
        unpacker = zlib.decompressobj(_RAW_DEFLATE)
        planes = unpacker.decompress(packed, 5 * PLANE_BYTES) if packed else bytes(VALUE_BYTES)
    except zlib.error:
        planes = b""
    if len(planes) not in (VALUE_BYTES, VALUE_BYTES + PLANE_BYTES):
        raise CorruptionError("a page of a table cannot be unpacked")
    return planes


def value_in(packed: bytes, slot: int) -> Value | None:
    column = planes_of(packed)[slot // 8 : VALUE_BYTES : PLANE_BYTES]
    known, lost, drawn = (byte >> slot % 8 & 1 for byte in column)
    return None if not known else LOSS if lost else DRAW if drawn else WIN


class Page(NamedTuple):
    known: int = 0
    lost: int = 0
    drawn: int = 0
    trusted: int = 0

    @staticmethod
    def unpacked(packed: bytes) -> "Page":
        planes, starts = planes_of(packed), range(0, 4 * PLANE_BYTES, PLANE_BYTES)
        return Page(*(int.from_bytes(planes[at : at + PLANE_BYTES], "little") for at in starts))

    def packed(self) -> bytes:
        """`known` is nearly all ones and the rest mostly zeros, so each gets a Deflate block.

        Longer patterns repeat only by chance, so it looks for runs of one byte alone.
        """
        if not self.known:
            return b""
        known, lost, drawn, trusted = (plane.to_bytes(PLANE_BYTES, "little") for plane in self)
        # The default buffers are far larger than a page, and take longer to clear than it to pack.
        packer = zlib.compressobj(wbits=-11, memLevel=6, strategy=zlib.Z_RLE)
        first_block = packer.compress(known) + packer.flush(zlib.Z_BLOCK)
        rest = lost + drawn + trusted * bool(self.trusted)
        return first_block + packer.compress(rest) + packer.flush()

    def disputed(self, other: "Page") -> int:
        """The slots to which the two give different values."""
        return (self.lost ^ other.lost | self.drawn ^ other.drawn) & self.known & other.known

    def joined(self, other: "Page") -> "Page":
        """This page, and the values that only the other has."""
        return Page(*map(or_, self, other.only(~self.known)))

    def only(self, slots: int) -> "Page":
        return Page(*(plane & slots for plane in self))


class Totals(NamedTuple):
    """`positions` counts the classes of the whole ply; `bytes`, those of the packed pages."""

    positions: int
    wins: int = 0
    draws: int = 0
    losses: int = 0
    bytes: int = 0
    trusted: int = 0

    @property
    def known(self) -> int:
        return self.wins + self.draws + self.losses

    def plus(self, page: Page, size: int, sign: int = 1) -> "Totals":
        known, losses, draws, trusted = (sign * plane.bit_count() for plane in page)
        return Totals(
            self.positions,
            self.wins + known - losses - draws,
            self.draws + draws,
            self.losses + losses,
            self.bytes + sign * size,
            self.trusted + trusted,
        )
