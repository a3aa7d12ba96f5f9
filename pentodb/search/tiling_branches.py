"""Splits a puzzle by where one piece, the anchor, lies, and so removes its symmetry.

Of the anchor's placements that are images of each other, only one is searched. Tilings from
different branches are therefore never images of each other. Within a branch they can be, by a
symmetry that leaves the anchor in place (X on a centre line); then the least image is kept.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pentodb.game.pieces import LETTERS
from pentodb.game.puzzle import Puzzle
from pentodb.game.puzzle_drawing import FREE
from pentodb.search.tiling_scan import Array, Scan, along_short_side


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
        for found in scan.search(background != ord(FREE), pieces, puzzle.spare):
            if len(fixing) > 1:
                yield _least_images(scan.paint(found, background), fixing, len(symmetries))
            else:
                letters = scan.paint(found, background) if wanted.letters else None
                yield Burst(len(found), len(found) * len(symmetries), letters)

    return branches()


def _least_images(letters: Array, fixing: Array, symmetries: int) -> Burst:
    """The tilings that no symmetry in `fixing` lessens. A symmetric one has fewer copies."""
    text = f"S{letters.shape[1]}"
    own = letters.view(text)[:, 0]
    least, unchanged = np.ones(len(letters), bool), np.ones(len(letters), int)
    for turn in fixing[1:]:
        image = letters.take(turn, axis=1).view(text)[:, 0]
        least &= own <= image
        unchanged += own == image
    return Burst(int(least.sum()), int((symmetries // unchanged[least]).sum()), letters[least])
