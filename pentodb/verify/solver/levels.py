"""What Python and the verifier's compiled code both know: the rules as arrays, and the levels.

The search has one level of 32-bit words for each ply below the root. A level lists the moves that
fit in one position, those of the player to move first. Its offsets:

    COUNT, OWN  how many moves there are, and how many of them are the mover's
    LEFT        the plies that the game may still last
    HANDS       0 if either player may make any move, and then OWN is COUNT
    MISERE      1 if a player who cannot move wins
    STALLS      1 if the mover hopes only to last out the plies. It only sets the order
    END         where the columns of NEEDS end
    ROWS        for a small position: bit j of row i is set if moves i and j do not clash
    OWN_ROWS    the same, with bit i set too
    BITS        the constants 1, 2, 4, ...

The rest are columns, with a word for each move:

    TAG         the move's number at the root * SPAN + its number one level up
    KEY         the move's rank * SPAN + its number, or DONE once it needs no more search
    WEIGHT      by number at the root: how badly the move has done on this level lately
    NEEDS       two columns or more, with a bit for each cell or piece that the move needs
"""

from typing import NamedTuple

from pentodb.native.arguments import Column, Matrix

PIECES = 1  # the word of a state that has the used pieces
MOST_WORDS, MOST_PIECES = 5, 64


class OwnLookups(NamedTuple):
    moves: Matrix
    symmetries: Matrix  # for each, where every bit goes
    starts: Column  # where each piece's moves start, and where the last one's end
    hands: Column  # the pieces that may be placed at even plies, and at odd ones


SPAN = 4096
MAX_MOVES = SPAN - 1  # so that no key is DONE by chance

COUNT, OWN, LEFT, HANDS, MISERE, STALLS, END = range(7)
ROWS, OWN_ROWS, BITS = 32, 64, 96
COLUMN = SPAN + 80  # room for a vector past the end, and a shift to other lines of the cache
TAG, KEY, WEIGHT, NEEDS = (128 + column * COLUMN for column in range(4))
LEVEL_SIZE = NEEDS + 2 * MOST_WORDS * COLUMN
LEVEL_COUNT = MOST_PIECES + 2

ONES = DONE = 0xFFFFFFFF
WORST_WEIGHT = 255
NONE = -1  # in place of a winning move
