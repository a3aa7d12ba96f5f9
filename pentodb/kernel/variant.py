"""What the search is being compiled for. The flags are 0 or 1, and LLVM drops tests of them."""

from pentodb.native.cpu import has
from pentodb.native.functions import CONSTANTS

MISERE = CONSTANTS["misere"]  # a player who cannot move wins
HANDS = CONSTANTS["hands"]  # each move belongs to one player
LIMITED = CONSTANTS["limited"]  # the game ends when `left`, the moves still allowed, is 0
MAX_COLUMNS = CONSTANTS["columns"]  # a node has at most 64 times as many moves
MAX_PLY = CONSTANTS["plies"]

DOMINATED = HANDS & ~MISERE  # then more moves of one's own never hurt
HAS_ENDERS = 1 - (MISERE | HANDS)  # then just an ender, which leaves no move at all, wins at once

# How many rows are taken at once. More than 16 fit the registers only with AVX-512.
LANES = 64 if has("avx512bw") else 16
