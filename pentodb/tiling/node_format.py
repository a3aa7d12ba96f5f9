"""What the tiling kernel and its caller agree on."""

from typing import NamedTuple

from pentodb.native.arguments import Column, Matrix

SLOT_BITS = 11  # a placement is `first cell << SLOT_BITS | slot`
LEAST_PROBES = 4
LARGEST_BATCH = 512

# A node is two words, then four sets of `words` words each.
PLACE = 0  # spare cells left << 32 | its first empty cell
TRAIL = 1  # parent << 32 | the placement that made it
SETS = 2

# A level's batch is the nodes from NEXT to END. MADE counts all that it has ever held.
NEXT, END, MADE = range(3)

# What a search keeps between calls.
LEVEL, DISTINCT, TOTAL = range(3)


def node_words(words: int) -> int:
    return SETS + 4 * words


class Lookups(NamedTuple):
    slots: Matrix
    probes: Column  # where in COVERED each byte starts that decides which slots fit
    fits: Matrix  # for each probe and each value of its byte, the slots that it leaves room for
    symmetries: int
    stride: int
    skip: int  # the slot that leaves a cell uncovered, or -1
    end: int  # if pieces may be left out, the first empty cell of a full board. Else 0
    slack: int  # how many lone cells the pieces can fill
    lone_only: int  # all ones if a piece may fill a region of two or three cells, else 0


class State(NamedTuple):
    walls: Column  # a bit for each number that is no free cell
    nodes: Matrix  # a row for each level
    spans: Matrix
    tally: Column
    fixing: int  # a bit for each symmetry, but the identity, that maps this search onto itself
    # If there are any, a row for each symmetry: a term for each slot, a term for each cell, and
    # its inverse. A placement's image is the sum of the terms for its slot and its first cell.
    turns: Matrix


class Room(NamedTuple):
    found: Matrix  # a row for each tiling: its placements, then its number of images
    path: Matrix  # the same for the tiling in hand; and its node at each level
    ranks: Column  # for a cell, where in the path to look for a placement that starts there
