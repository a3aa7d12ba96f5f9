"""Splits a puzzle by where one piece, the anchor, lies, and so removes its symmetry.

Of the anchor's placements that are images of each other, only one is searched. Tilings from
different branches are therefore never images of each other. Within a branch they can be, by a
symmetry that leaves the anchor in place (X on a centre line); then the earliest image is kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pentodb.tiling.drawing import FREE, LETTERS
from pentodb.tiling.puzzle import Puzzle
from pentodb.tiling.scan import Array, Scan, along_short_side


class Burst(NamedTuple):
    """Some distinct tilings. `letters` has a row of character codes for each, if wanted."""

    distinct: int
    total: int
    letters: Array | None


@dataclass
class Wanted:
    """Whether a reader wants the tilings themselves. It may settle for counts part way."""

    letters: bool = True


def split(puzzle: Puzzle, symmetries: Array, wanted: Wanted) -> Iterator[Iterator[Burst]]:
    """The branches, in a fixed order. Each is a search that does a little work per burst."""
    if not puzzle.pieces:
        return iter([iter([Burst(1, 1, np.full((1, len(puzzle.cells)), ord(FREE), np.uint8))])])
    points = along_short_side(puzzle.cells)
    scans = Scan(points), Scan(-points)
    pieces = [LETTERS.index(letter) for letter in puzzle.pieces]
    placements = {piece: scans[0].placements(piece) for piece in pieces}
    anchor = min(pieces, key=lambda piece: len(placements[piece]))
    pieces.remove(anchor)
    numbers = np.argsort(scans[0].order)
    middle = 5 * (len(points) - 1) / 2

    def branches() -> Iterator[Iterator[Burst]]:
        seen: set[frozenset[int]] = set()
        for cells in placements[anchor]:
            if frozenset(cells.tolist()) in seen:
                continue
            images = [frozenset(image) for image in symmetries[:, cells].tolist()]
            seen.update(images)
            background = np.full(len(points), ord(FREE), np.uint8)
            background[cells] = ord(LETTERS[anchor])
            # The anchor prunes most when the scan meets it early.
            scan = scans[int(numbers[cells].sum() > middle)]
            fixing = symmetries[[image == images[0] for image in images]]
            yield search(scan, background, fixing)

    def search(scan: Scan, background: Array, fixing: Array) -> Iterator[Burst]:
        turns = [scan.turned(turn) for turn in fixing[1:]]
        for found in scan.search(background != ord(FREE), pieces, puzzle.spare):
            total = len(found) * len(symmetries)
            if turns:
                found, unchanged = _earliest_images(found, turns)
                total = int((len(symmetries) // unchanged).sum())
            yield Burst(
                len(found), total, scan.paint(found, background) if wanted.letters else None
            )

    return branches()


def _earliest_images(found: Array, turns: list[Array]) -> tuple[Array, Array]:
    """The tilings that the scan meets before their images, and how many images equal each.

    Any other choice could discard all that a search finds for hours before it keeps one.
    """

    def key(placements: Array) -> Array:
        ordered = np.ones((len(placements), len(LETTERS)), ">u4")
        ordered[:, : placements.shape[1]] = np.sort(placements, axis=1)
        return ordered.view(f"S{4 * len(LETTERS)}")[:, 0]

    own = key(found)
    earliest, unchanged = np.ones(len(found), bool), np.ones(len(found), int)
    for turn in turns:
        image = key(turn[found])
        earliest &= own <= image
        unchanged += own == image
    return found[earliest], unchanged[earliest]
