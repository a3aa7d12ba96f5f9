"""What `Frontier` and its compiled side agree on."""

from typing import NamedTuple

from pentodb.native.arguments import Column, Matrix

BLOCK, DEPTH, AT = range(3)  # in a cursor


class Walk(NamedTuple):
    start: Matrix
    moves: Column  # all that fit on the start, ascending
    placements: Matrix  # the same, as states
    fixing: int  # the turns that leave the start in place, a bit each
    depth: int
    shared: int  # how many first moves the games of a block share
    blocks: int
    first: int  # the block to begin at
    stride: int
