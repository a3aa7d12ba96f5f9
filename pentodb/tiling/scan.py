"""A scan is the order in which the search fills the cells. This makes its lookup arrays."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from math import prod
from typing import NamedTuple

from pentodb.game.bits import each_bit
from pentodb.game.pieces import Point, Shape
from pentodb.native.arguments import Packed
from pentodb.tiling.kinds import Kind
from pentodb.tiling.node_format import LEAST_PROBES, SLOT_BITS, NodeLookups
from pentodb.tiling.puzzle import Puzzle, Spot, Transform, transformed

_SPARE = -1  # the kind of a slot that is no piece: it skips a cell, or follows a full board
_FEW_PIECES = 12


class Slot(NamedTuple):
    kind: int
    offsets: tuple[int, ...]  # of its cells from the first
    cells: int  # the same, as bits
    starts: int  # a bit for each first cell at which it is on the board


def as_words(numbers: Iterable[int], words: int, *shape: int) -> memoryview:
    """Each number as that many words, lowest first, in an array of that shape."""
    if words == 1:
        data = bytearray(array("Q", numbers))  # the usual case, and much faster
    else:
        data = bytearray().join([number.to_bytes(8 * words, "little") for number in numbers])
    return memoryview(data).cast("l", shape or [len(data) // 8])


def zeros(*shape: int) -> memoryview:
    return memoryview(bytearray(8 * prod(shape))).cast("l", shape)


@lru_cache(maxsize=512)
def _slots(
    kind: int, shapes: tuple[Shape, ...], transform: Transform, stride: int, board: int
) -> list[Slot]:
    slots = []
    for shape in sorted(transformed(each, transform) for each in shapes):
        if all(y < stride - 1 for _, y in shape):
            offsets = tuple(x * stride + y - shape[0][1] for x, y in shape)
            cells, starts = 0, board
            for offset in offsets:
                cells |= 1 << offset
                starts &= board >> offset
            if starts:
                slots.append(Slot(kind, offsets, cells, starts))
    return slots


def _ease(kind: Kind) -> tuple[int, ...]:
    """A piece fits easily if it is small, can lie in many ways, and is compact and plain."""
    shape = kind.shapes[0]
    box = prod(max(axis) + 1 for axis in zip(*shape, strict=True))
    touched = Counter((x + dx, y + dy) for x, y in shape for dx in (0, 1) for dy in (0, 1))
    return -kind.size, len(kind.shapes), -box, -sum(cells % 2 for cells in touched.values())


def both_scans(puzzle: Puzzle, copies: Sequence[int]) -> tuple["Scan", "Scan"]:
    """One from each end. Lines run along the short side, so that dead ends show up sooner."""
    by_x, by_y = (
        sum(length**2 for length in Counter(axis).values())
        for axis in zip(*puzzle.free, strict=True)
    )
    first, second = (Scan(puzzle, Transform(by_x > by_y, sign, sign), copies) for sign in (1, -1))
    return first, second


class Scan:
    """Numbers the cells in sorted order after `transform`. `copies` are those to place, by kind."""

    def __init__(self, puzzle: Puzzle, transform: Transform, copies: Sequence[int]) -> None:
        self._puzzle, self._transform, self.copies = puzzle, transform, copies
        moved = {point: transform.point(point) for point in puzzle.free}
        lines, across = zip(*moved.values(), strict=True)
        left, top = min(lines), min(across)
        self.stride = max(across) - top + 2
        self.numbers = {p: (x - left) * self.stride + y - top for p, (x, y) in moved.items()}
        self._points = {number: point for point, number in self.numbers.items()}
        self.board = self.bits(puzzle.free)
        self.spot = cache(self._spot)

    def bits(self, points: Iterable[Point]) -> int:
        return sum(1 << self.numbers[point] for point in points)

    def slots_of(self, kind: int) -> list[Slot]:
        """The slots of that kind that fit somewhere on the board."""
        return _slots(
            kind, self._puzzle.kinds[kind].shapes, self._transform, self.stride, self.board
        )

    def spot_at(self, cell: int, slot: Slot) -> Spot:
        return Spot(tuple(sorted(self._points[cell + step] for step in slot.offsets)), slot.kind)

    def _spot(self, placement: int) -> Spot | None:
        """None for the placements that follow a full board."""
        cell, slot = divmod(placement, 1 << SLOT_BITS)
        return self.spot_at(cell, self.slots[slot]) if cell < self.end else None

    @cached_property
    def slots(self) -> list[Slot]:
        """In the order in which they are tried."""
        kinds = [kind for kind, copies in enumerate(self.copies) if copies]
        # Among many pieces, a tiling comes far sooner if those that fit easily are kept for last.
        if sum(self.copies) > _FEW_PIECES:
            kinds.sort(key=lambda kind: _ease(self._puzzle.kinds[kind]))
        slots = [slot for kind in kinds for slot in self.slots_of(kind)]
        if self._puzzle.leaves_out:
            return [*slots, Slot(_SPARE, (0,), 0, 0)]
        return slots + [Slot(_SPARE, (0,), 1, self.board)] * bool(self._puzzle.spare)

    @cached_property
    def _sizes(self) -> list[int]:
        """Of every copy, from the smallest."""
        pairs = zip(self._puzzle.kinds, self.copies, strict=True)
        return sorted(kind.size for kind, copies in pairs for _ in range(copies))

    @cached_property
    def most_pieces(self) -> int:
        return sum(area <= len(self._puzzle.free) for area in accumulate(self._sizes))

    @cached_property
    def end(self) -> int:
        """Where the walls after the board stop. No window sees that far until the board is full."""
        return self.board.bit_length() + 64 * self.words

    @cached_property
    def _fields(self) -> dict[int, tuple[int, int]]:
        """For each kind with copies, their number, and the bit where a node's count starts."""
        fields, start = {}, 0
        for kind, copies in [*enumerate(self.copies), (_SPARE, self._puzzle.spare)]:
            if copies > 1:
                if start % 64 + copies.bit_length() > 64:
                    start += -start % 64
                fields[kind] = copies, start
                start += copies.bit_length()
        return fields

    @cached_property
    def counts(self) -> int:
        return sum(copies << start for copies, start in self._fields.values())

    @cached_property
    def words(self) -> int:
        """The length of a node's sets. Each length is compiled apart, so it is a power of two."""
        reach = max(slot.offsets[-1] for slot in self.slots) + 1
        bits = max(reach, len(self.slots), self.counts.bit_length())
        return 1 << ((bits - 1) // 64).bit_length()

    @cached_property
    def lookups(self) -> Packed:
        probes, sizes = self._probes(), self._sizes
        lookups = NodeLookups(
            slots=as_words(self._slot_sets(), self.words, len(self.slots), 4 * self.words),
            probes=memoryview(array("l", probes)),
            fits=as_words(self._fits(probes), self.words, len(probes), 256 * self.words),
            symmetries=len(self._puzzle.symmetries),
            stride=self.stride,
            skip=len(self.slots) - 1 if self._puzzle.spare else -1,
            end=self.end if self._puzzle.leaves_out else 0,
            # The test for walled-in cells needs lines of under 64 cells. A slack of 64 disables it.
            slack=sizes.count(1) if self.stride < 64 else 64,
            lone_only=-(min(sizes) < 4),
        )
        return Packed(lookups)

    def _slot_sets(self) -> Iterator[int]:
        others = dict.fromkeys((slot.kind for slot in self.slots), (1 << len(self.slots)) - 1)
        for number, slot in enumerate(self.slots):
            others[slot.kind] ^= 1 << number
        for slot in self.slots:
            copies, start = self._fields.get(slot.kind, (0, 0))
            field = (1 << copies.bit_length()) - 1 << start
            yield from (slot.cells, others[slot.kind], field & -field, field)

    def _probes(self) -> list[int]:
        """Where to read bytes of the window, to see every cell that a slot needs."""
        probes: list[int] = []
        for offset in sorted({offset for slot in self.slots for offset in slot.offsets[1:]}):
            if not probes or offset >= probes[-1] + 8:
                probes.append(min(offset, offset // 64 * 64 + 56))
        return probes + [0] * (LEAST_PROBES - len(probes))

    def _fits(self, probes: list[int]) -> Iterator[int]:
        needing: Counter[int] = Counter()
        for number, slot in enumerate(self.slots):
            for offset in slot.offsets:
                needing[offset] |= 1 << number
        for probe in probes:
            fits = [(1 << len(self.slots)) - 1]
            for offset in range(probe, probe + 8):
                clear = ~needing[offset]
                fits += [slots & clear for slots in fits]
            yield from fits

    @cached_property
    def symmetry_table(self) -> memoryview:
        """The array `State.symmetries`."""
        symmetries, count = self._puzzle.symmetries, len(self.slots)
        numbered = {slot.offsets: n for n, slot in enumerate(self.slots) if slot.kind != _SPARE}
        length = count + self.end + 2
        table = zeros(len(symmetries), length)
        for row, symmetry in enumerate(symmetries[1:], 1):
            image = {n: self.numbers[symmetry.points[point]] for point, n in self.numbers.items()}
            table[row, length - 1] = self._puzzle.inverse(symmetry)
            table[row, count - 1] = count - 1  # overwritten below if the last slot is a piece
            for cell, moved in (*image.items(), (self.end, self.end)):
                table[row, count + cell] = moved << SLOT_BITS
            for offsets, number in numbered.items():
                cell = next(each_bit(self.slots[number].starts))
                cells = sorted(image[cell + offset] for offset in offsets)
                slot = numbered[tuple(each - cells[0] for each in cells)]
                table[row, number] = (cells[0] - image[cell] << SLOT_BITS) + slot
        return table
