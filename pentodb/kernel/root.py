"""The compiled search's one door."""

from pathlib import Path

import numpy as np

from pentodb.kernel.layout import BOARD_NODE, PLY, ROOT_NODE
from pentodb.kernel.network import cover_block, describe
from pentodb.kernel.nodes import list_chosen, make_wide
from pentodb.kernel.ordering import set_keys
from pentodb.kernel.wide import UNLIMITED, search_wide
from pentodb.native.compiling import entry_point
from pentodb.native.memory import words

ENTER, SEARCH, DESCRIBE = range(3)


def _run(work: int, task: int, argument: int) -> int:
    """One function for all tasks, since each entry point would compile the kernel again."""
    board, root = work + BOARD_NODE, work + ROOT_NODE
    if task == ENTER:
        words(board)[PLY] = argument - 1
        count = list_chosen(board)
        make_wide(board, count, root)
        set_keys(work, root)
        return count
    if task == DESCRIBE:
        cover_block(work, root, argument >> 6)
        describe(work, root, argument)
        return 0
    return search_wide(work, root, np.int64(UNLIMITED), np.int64(0), np.int64(0))


run = entry_point(_run, "int64(int64, int64, int64)", Path(__file__).parent.glob("*.py"))
