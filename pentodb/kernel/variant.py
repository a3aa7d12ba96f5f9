"""What the search is being compiled for. Each test of one of these folds away."""

from pentodb.native.functions import CONSTANTS

MISERE = bool(CONSTANTS["misere"])  # a player who cannot move wins
HANDS = bool(CONSTANTS["hands"])  # each move belongs to one player
LIMITED = bool(CONSTANTS["limited"])  # the game ends when `left`, the moves still allowed, is 0
MAX_COLUMNS = CONSTANTS["columns"]  # a node has at most 64 times as many moves
MAX_PLY = CONSTANTS["plies"]

DOMINATED = HANDS and not MISERE  # more moves of one's own never hurt
