"""What the compiled search and its caller agree on. Offsets are in bytes."""

from typing import NamedTuple

from pentodb.native.arguments import ByteMatrix, Column, Matrix

# A search returns the number of a winning move, or one of these.
LOSS = -1
STOPPED = -2
UNSURE = -3  # it ran out of tries; nothing is proved

# The tasks of `entries.run`.
SEARCH = 0  # make each state the root, and search it
ENTER = 1  # only make a state the root
GO_ON = 2  # search the same root again, keeping what is refuted

NO_HORIZON = 126  # a horizon that no game reaches
# The exact shortcuts of docs/method.md. Only tests switch one off.
SHORTCUTS = ("mutual", "alike", "twins")
SETTINGS_SIZE = 64  # one ply's settings are floats, numbered as the fields of `PlyTuning`


class Buffers(NamedTuple):
    """Rows are copied in and out of these, since passing an array costs more than a late search."""

    states: Matrix
    horizons: Column
    found: Matrix  # a row of winning moves, and a row of how many positions each took
    free: Column  # room for a set of placements


class ByPlacement(NamedTuple):
    """As in `Workspace.search`. One that is not given has no rows."""

    weights: ByteMatrix
    refutations: Matrix


class Cursor:
    """Lays fields out one after another."""

    def __init__(self) -> None:
        self.offset = 0

    def take(self, size: int) -> int:
        """The next free offset. Each field starts a cache line."""
        start, self.offset = self.offset, self.offset + -(-size // 64) * 64
        return start


# The network: FEATURES inputs, two hidden layers, one output. Each layer is weights, then biases.
FEATURES, HIDDEN, SECOND_HIDDEN = 48, 32, 16
_network = Cursor()
FIRST_LAYER = _network.take(4 * (FEATURES + 1) * HIDDEN)
SECOND_LAYER = _network.take(4 * (HIDDEN + 1) * SECOND_HIDDEN)
OUTPUT_LAYER = _network.take(4 * (SECOND_HIDDEN + 1))
NETWORK = _network.offset
