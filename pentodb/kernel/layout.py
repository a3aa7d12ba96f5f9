"""Where things lie in a workspace: one block of memory that belongs to one thread.

A node of the search numbers its legal moves from 0 and holds a square bit matrix. Row i is the set
of moves that stay legal after move i, which is also the position that move i leads to. Word w of
all rows lies together in one column, so that one vector holds that word of many rows:

    node + ROWS:  column 0: row 0, row 1, ... | column 1: row 0, row 1, ... | ...

A node with `n` moves has `ceil(n / 64)` columns of 64 times as many rows. Rows past `n` hold
leftovers, which the code masks out. Offsets are in bytes.

Throughout the kernel, `work` and `node` are addresses, and `left` is the number of plies before the
horizon. Its parity tells who is to move. A move's key is its rank: the least is tried first.
"""

from pentodb.kernel.interface import FEATURES, HIDDEN, NETWORK, SETTINGS_SIZE, Cursor
from pentodb.kernel.variant import MAX_COLUMNS, MAX_PLY

MAX_MOVES = 64 * MAX_COLUMNS

# A small node, of up to 128 moves, starts with two columns. Its child lies right behind it.
HIGH = 128  # in words, from a row's low word to its high one
_small = Cursor()
_small.take(8 * 2 * HIGH)
SMALL_IDS = _small.take(2 * 128)  # each move's number at the root
SMALL_RATES = _small.take(4 * 128)  # how often each move has lately won
SMALL_KEYS = _small.take(2 * 128)
SMALL_EVENS = _small.take(8 * 4)  # with hands: the moves of the player for whom `left` is even
SMALL_NODE = _small.offset

# A wide node, of any size. Its header is words, numbered as follows.
MOVES, PLY, LAST_TRIED = range(3)
_wide = Cursor()
_wide.take(8 * 3)
OPEN = _wide.take(8 * MAX_COLUMNS)  # the moves not yet refuted
WANTED = _wide.take(8 * MAX_COLUMNS)  # the moves to search: all, unless threads share a root
EVENS = _wide.take(8 * (MAX_COLUMNS + 2))  # as in a small node
CHOSEN = _wide.take(8 * MAX_COLUMNS)  # the moves of the child being made
PICKED = _wide.take(2 * (MAX_MOVES + 8))  # the same as a list
GATHERED = _wide.take(8 * MAX_MOVES)  # room for one column of the child
IDS = _wide.take(2 * MAX_MOVES)  # each move's number at the root
CELLS = _wide.take(8 * MAX_MOVES)  # the cells that each covers, for the network
REPLIES = _wide.take(2 * MAX_MOVES)  # how many each leaves
KEYS = _wide.take(4 * MAX_MOVES)
CHANCES = _wide.take(4 * MAX_MOVES)  # the network's log-odds that each move wins
WINS = _wide.take(4)  # how many of them the network expects to win
REFUTERS = _wide.take(2 * MAX_MOVES)  # the reply that refuted each move, plus 1; read at the root
VISITS = _wide.take(MAX_MOVES)  # how many of the visits of wide.py each has had
ROWS = _wide.take(8 * MAX_COLUMNS * MAX_MOVES)
WIDE_NODE = _wide.offset

# The workspace. Its header is words, numbered as follows.
NODES, STOP_ADDRESS, HORIZON, TINY_EVENS = range(4)
MUTUAL, ALIKE, TWINS = range(4, 7)  # all ones if that shortcut is on, else 0
GUESS_ADDRESS = 7  # of `network.guess`, if some ply's settings give the network a weight
_work = Cursor()
_work.take(8 * 8)
TINY_ROWS = _work.take(4 * 32)
TINY_ANSWERS = _work.take(4 * 32)  # by move: itself, and the other player's moves that it allows
TINY_BITS = _work.take(4 * 32)  # 1, 2, 4, ...
NUMBERS = _work.take(2 * 128)  # 0, 1, 2, ...: a key's low bits hold its move's number
BIT_LISTS = _work.take(2 * 8 * 256)  # by byte, the numbers of its set bits
INPUTS = _work.take(4 * FEATURES)
ACTIVATIONS = _work.take(4 * HIDDEN)
COVERAGE = _work.take(64)  # by cell
COVERAGES = _work.take(64 * 64)  # by cell, then by move of a block
SETTINGS = _work.take(SETTINGS_SIZE * (MAX_PLY + 1))
TUNINGS = _work.take(SETTINGS_SIZE * (MAX_PLY + 1) * 3)  # for most roots, roomy and hurried ones
LOGARITHMS = _work.take(4 * MAX_MOVES)
HISTORY = _work.take(4 * MAX_MOVES * (MAX_PLY + 1))
NETWORKS = _work.take(NETWORK * (MAX_PLY + 1))
SMALL_NODES = _work.take(SMALL_NODE * 2)
PLACEMENTS = _work.take(8 * MAX_MOVES)  # by move of the root, its number among all placements
ROOT_NODE = _work.take(WIDE_NODE * (MAX_PLY + 1))
WORKSPACE = _work.offset
