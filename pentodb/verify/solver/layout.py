"""The memory of the verifier's search: one level of 32-bit words for each ply below the root.

A level lists the legal moves of one position, in columns. Its offsets:

    LOW, HIGH   the two halves of each move's 64-bit word, then padding that clashes with all
    TAG         the move's number at the root * SPAN + its number one level up
    KEY         the move's rank * SPAN + its number, or DONE once it needs no more search
    WEIGHT      by number at the root: how badly the move has done on this level lately
    ROWS        for a small position: bit j of row i is set if moves i and j do not clash
    OWN_ROWS    the same, with bit i set too
    BITS        the constants 1, 2, 4, ...
"""

MAX_MOVES = 2308
"""No board of up to 64 cells has more first moves than 8x8."""

_COLUMN = 2352  # MAX_MOVES and a vector of padding, in whole cache lines
LOW, HIGH, TAG, KEY, WEIGHT, ROWS = (column * _COLUMN for column in range(6))
OWN_ROWS, BITS, LEVEL_SIZE = ROWS + 32, ROWS + 64, ROWS + 96
LEVEL_COUNT = 13

SPAN = 4096
ONES = DONE = 0xFFFFFFFF
WORST_WEIGHT = 255
NONE = -1  # in place of a winning move
