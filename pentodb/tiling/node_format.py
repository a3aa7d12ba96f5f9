"""The arrays that Python shares with the compiled search. `backtracking` explains the terms."""

from typing import NamedTuple

from pentodb.native.arguments import Column, Matrix

SLOT_BITS = 11  # a placement is `first cell << SLOT_BITS | slot`
LEAST_PROBES = 4  # a probe reads one byte of the window, to look up which slots fit
LARGEST_BATCH = 512

# A node is two words, then four sets of `words` words each.
PLACE = 0  # spare cells left << 32 | its first empty cell
TRAIL = 1  # index of its parent << 32 | the placement that made it
SETS = 2

# The columns of `spans`. A level's batch runs from NEXT to END; MADE counts all its nodes so far.
NEXT, END, MADE = range(3)

# The items of `tally`: the level to go on from, and the tilings that the last call counted.
LEVEL, DISTINCT, TOTAL = range(3)


def node_words(words: int) -> int:
    return SETS + 4 * words


class NodeLookups(NamedTuple):
    slots: Matrix
    probes: Column  # the bit of the window at which each probe starts
    fits: Matrix  # for each probe and each value of its byte, the slots that it leaves room for
    symmetries: int
    stride: int  # the length of a line of cells, with its wall
    skip: int  # the slot that leaves a cell uncovered, or -1
    end: int  # if pieces may be left out, the first empty cell of a full board. Else 0
    slack: int  # how many walled-in single cells the pieces can fill
    lone_only: int  # all ones if a piece may fill a region of two or three cells, else 0


class State(NamedTuple):
    walls: Column  # a bit for each cell that is not free
    nodes: Matrix  # a row for each level
    spans: Matrix
    tally: Column
    fixing: int  # a bit for each symmetry, but the identity, that maps this search onto itself
    # A row for each symmetry: a number for each slot, one for each cell, and the inverse's row.
    # For the image of a placement, add the numbers for its slot and its first cell.
    symmetries: Matrix


class Room(NamedTuple):
    found: Matrix  # a row for each tiling: its placements, then its number of images
    path: Matrix  # row 0: the same, for the tiling being read. Row 1: its node at each level
    ranks: Column  # for each cell, the level of the last placement read that starts there
