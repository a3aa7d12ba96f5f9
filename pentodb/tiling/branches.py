"""Splits a puzzle into branches: one for each place where a chosen piece, the anchor, can lie.

An *image* is a rotated or flipped copy. Of places that are images of each other, only one is
searched, so tilings from different branches are never images. Within a branch they can be, if a
symmetry leaves the anchor in place (as for an X on a centre line); the search then keeps the first
of them. Where no piece can be the anchor, the whole puzzle is one branch.
"""

from collections.abc import Iterator

from pentodb.game.bits import each_bit
from pentodb.tiling.bursts import Branch
from pentodb.tiling.puzzle import Puzzle, Spot
from pentodb.tiling.scan import both_scans


def branches_of(puzzle: Puzzle) -> list[Branch]:
    """In a fixed order, without those that plainly have no tiling."""
    copies = [kind.copies for kind in puzzle.kinds]
    scan, _ = both_scans(puzzle, copies)
    places = {
        kind: sum(slot.starts.bit_count() for slot in scan.slots_of(kind))
        for kind in range(len(copies))
        if copies[kind]
    }
    if puzzle.leaves_out:
        places.clear()  # no piece is sure to be used, so none can be the anchor
    elif not all(places.values()) or not _colours_can_match(puzzle):
        return []
    anchors = [
        kind
        for kind in places
        if copies[kind] == 1 < sum(copies)
        and all(symmetry.kinds[kind] == kind for symmetry in puzzle.symmetries)
    ]
    if anchors:
        found = list(_anchored(puzzle, min(anchors, key=places.__getitem__)))
    else:
        found = [Branch(scan, (), scan.board, (1 << len(puzzle.symmetries)) - 2)]
    return [branch for branch in found if _regions_can_be_filled(puzzle, branch)]


def _anchored(puzzle: Puzzle, anchor: int) -> Iterator[Branch]:
    copies = [kind.copies * (number != anchor) for number, kind in enumerate(puzzle.kinds)]
    scans = both_scans(puzzle, copies)
    ranks = {
        p: rank for rank, p in enumerate(sorted(puzzle.free, key=scans[0].numbers.__getitem__))
    }
    places = sorted(
        (cell, slot) for slot in scans[0].slots_of(anchor) for cell in each_bit(slot.starts)
    )
    seen: set[Spot] = set()
    for spot in (scans[0].spot_at(*place) for place in places):
        if spot not in seen:
            seen.update(images := [symmetry.spot(spot) for symmetry in puzzle.symmetries])
            # The anchor prunes most when the scan meets it early.
            scan = scans[sum(2 * ranks[point] + 1 - len(ranks) for point in spot.points) > 0]
            fixing = sum(1 << n for n, image in enumerate(images) if n and image == spot)
            yield Branch(scan, (spot,), scan.board ^ scan.bits(spot.points), fixing)


def _colours_can_match(puzzle: Puzzle) -> bool:
    """Colours the board as for chess. Can the pieces cover just the dark cells that it has?"""
    dark = 1  # a bit for each number of dark cells that the pieces so far can cover
    for kind in puzzle.kinds:
        some = sum((x + y) % 2 for x, y in kind.shapes[0])
        for _ in range(kind.copies):
            dark = dark << some | dark << kind.size - some
    wanted = sum((x + y) % 2 for x, y in puzzle.free)
    # Spare cells may be dark, so up to that many fewer will do.
    return bool((dark & (2 << wanted) - 1) >> max(wanted - puzzle.spare, 0))


def _regions_can_be_filled(puzzle: Puzzle, branch: Branch) -> bool:
    """Whether each separate region has the area of some of the pieces."""
    areas, stride, left = 1, branch.scan.stride, branch.free
    for kind, copies in zip(puzzle.kinds, branch.scan.copies, strict=True):
        for _ in range(copies):
            areas |= areas << kind.size
    while left and not puzzle.spare:
        region, grown = 0, left & -left
        while region != grown:
            region = grown
            grown = left & (grown | grown << 1 | grown >> 1 | grown << stride | grown >> stride)
        if not areas >> region.bit_count() & 1:
            return False
        left ^= region
    return True
