"""A position's state, and a move, as one integer.

    ... 128   127 ..... 75 ... 64   63 .................. 1  0
    [ more ]  [ more    Z  ... F ]  [ h8 ... a2 h1 ... b1 a1 ]
     cells         used pieces            covered cells

Cell number is rank * width + file. A move is a state with one piece and its cells, so it fits
when `state & move == 0`, and leads to `state | move`. The empty board is 0.
"""

from collections.abc import Iterator

PIECE_SHIFT = 64
PIECES = ((1 << 64) - 1) << PIECE_SHIFT
CELLS = ~PIECES


def ply_of(state: int) -> int:
    return (state & PIECES).bit_count()


def piece_of(move: int) -> int:
    return (move & PIECES).bit_length() - 1 - PIECE_SHIFT


def piece_bit(piece: int) -> int:
    return 1 << (PIECE_SHIFT + piece)


def spread_cells(cells: int) -> int:
    """Moves a mask of cells to their bits in a state: those from 64 on go above the pieces."""
    return cells & (1 << 64) - 1 | cells >> 64 << 128


def cells_of(state: int) -> int:
    """The reverse of `spread_cells`."""
    return state & (1 << 64) - 1 | state >> 128 << 64


def each_bit(bits: int) -> Iterator[int]:
    """The numbers of the set bits, lowest first."""
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
