"""What the tiling kernels and their caller agree on."""

MAX_CELLS = 64
SKIP = 63
BATCH = 512
LEAST_BYTES = 3

# A node: covered cells; slots of unused pieces; slots yet to try; and how it was reached,
# as (spare cells left << 32 | parent << 12 | placement).
COVERED, UNUSED, UNTRIED, TRAIL = range(4)
NEXT, END = range(2)
PLACEMENT, SPARE = range(2)
