"""A position's state, and a move, as one integer.

     75 ........ 64 63 .................. 1  0
    [ Z Y ... I F ][ h8 ... a2 h1 ... b1 a1 ]
      used pieces        covered cells

Cell number is rank * width + file. A move is a state with one piece and five cells, so it is
legal when `state & move == 0`, and leads to `state | move`. The empty board is 0.
"""

from collections.abc import Iterator

PIECE_SHIFT = 64
CELLS = (1 << PIECE_SHIFT) - 1


def ply_of(state: int) -> int:
    return (state >> PIECE_SHIFT).bit_count()


def piece_of(move: int) -> int:
    return (move >> PIECE_SHIFT).bit_length() - 1


def piece_bit(piece: int) -> int:
    return 1 << (PIECE_SHIFT + piece)


def each_bit(bits: int) -> Iterator[int]:
    """The numbers of the set bits, lowest first."""
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
