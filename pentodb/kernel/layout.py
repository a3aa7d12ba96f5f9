"""Where things lie in a workspace: one block of memory that belongs to one thread.

A node of the search numbers its legal moves from 0 and holds a square bit matrix. Row i is the set
of moves that stay legal after move i, which is also the position that move i leads to. Word w of
all rows lies together in one column, so that one vector holds that word of many rows:

    node + ROWS:  column 0: row 0, row 1, ... | column 1: row 0, row 1, ... | ...

A node with `n` moves has `ceil(n / 64)` columns of 64 times as many rows. Rows past `n` hold
leftovers, which every user masks out. Offsets are in bytes.
"""

MAX_COLUMNS = 37  # no board has more than the 2308 placements of 8x8
MAX_MOVES = 64 * MAX_COLUMNS
MAX_PLY = 12

# A search returns the number of a winning move, or one of these.
LOSS = -1
STOPPED = -2
UNSURE = -3  # it ran out of tries; nothing is proved


class _Cursor:
    def __init__(self) -> None:
        self.offset = 0

    def take(self, size: int) -> int:
        """The next free offset. Each field starts a cache line."""
        start, self.offset = self.offset, self.offset + -(-size // 64) * 64
        return start


# A small node, of up to 128 moves, starts with two columns. Its child lies right behind it.
HIGH = 128  # in words, from a row's low word to its high one
_small = _Cursor()
_small.take(8 * 2 * HIGH)
SMALL_IDS = _small.take(2 * 128)
SMALL_RATES = _small.take(4 * 128)  # from the history
SMALL_KEYS = _small.take(2 * 128)
SMALL_NODE = _small.offset

# A wide node, of any size. Its header is words, numbered as follows.
MOVES, PLY, LAST_TRIED = range(3)
_wide = _Cursor()
_wide.take(8 * 3)
OPEN = _wide.take(8 * MAX_COLUMNS)  # the moves not yet refuted
WANTED = _wide.take(8 * MAX_COLUMNS)  # the moves to search: all, unless threads share a root
CHOSEN = _wide.take(8 * MAX_COLUMNS)  # the moves of the child being made
PICKED = _wide.take(2 * MAX_MOVES)  # the same as a list
GATHERED = _wide.take(8 * MAX_MOVES)  # their rows' part of one column
IDS = _wide.take(2 * MAX_MOVES)  # each move's number among the board's placements
CELLS = _wide.take(8 * MAX_MOVES)
REPLIES = _wide.take(2 * MAX_MOVES)
KEYS = _wide.take(4 * MAX_MOVES)  # the least is tried first
CHANCES = _wide.take(4 * MAX_MOVES)  # the network's log-odds that each move wins
VISITS = _wide.take(MAX_MOVES)
ROWS = _wide.take(8 * MAX_COLUMNS * MAX_MOVES)
WIDE_NODE = _wide.offset

# The network: FEATURES inputs, two hidden layers, one output. Each layer is weights, then biases.
FEATURES, HIDDEN, SECOND_HIDDEN = 48, 32, 16
_network = _Cursor()
FIRST_LAYER = _network.take(4 * (FEATURES + 1) * HIDDEN)
SECOND_LAYER = _network.take(4 * (HIDDEN + 1) * SECOND_HIDDEN)
OUTPUT_LAYER = _network.take(4 * (SECOND_HIDDEN + 1))
NETWORK = _network.offset

# One ply's settings are floats, numbered as the fields of `tuning.PlyTuning`.
SETTINGS_SIZE = 64

# The workspace. Its header is words, numbered as follows.
NODES, STOP_ADDRESS = range(2)
_work = _Cursor()
_work.take(8 * 2)
TINY_ROWS = _work.take(4 * 32)
INPUTS = _work.take(4 * FEATURES)
ACTIVATIONS = _work.take(4 * HIDDEN)
COVERAGE = _work.take(64)  # by cell
COVERAGES = _work.take(64 * 64)  # by cell, then by move of a block
SETTINGS = _work.take(SETTINGS_SIZE * (MAX_PLY + 1))
LOGARITHMS = _work.take(4 * MAX_MOVES)
HISTORY = _work.take(4 * MAX_MOVES * (MAX_PLY + 1))
NETWORKS = _work.take(NETWORK * (MAX_PLY + 1))
SMALL_NODES = _work.take(SMALL_NODE * 2)
BOARD_NODE = _work.take(WIDE_NODE)  # the empty board, from which each root is cut
ROOT_NODE = _work.take(WIDE_NODE * (MAX_PLY + 1))
WORKSPACE = _work.offset
