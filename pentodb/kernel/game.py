"""The win/loss search on lists of placements."""

from typing import Any

import numba
import numpy as np

from pentodb.kernel.intrinsics import atomic_load

_SIGNATURE = "int64(uint64[:, ::1], uint8[:, ::1], int64[:, ::1], int64, int64, int64, int64)"


@numba.njit(_SIGNATURE.replace(", int64)", ")"), _nrt=False, cache=True, nogil=True)
def search(cells: Any, piece: Any, order: Any, depth: int, n: int, stop: int) -> int:
    if atomic_load(stop):
        return -2
    order[15, 0] += 1
    for i in range(n):
        replies = 0
        for j in range(n):
            replies += (cells[depth, i] & cells[depth, j] == 0) & (
                piece[depth, i] != piece[depth, j]
            )
        order[depth, i] = replies << 12 | i
        if depth == 0 and order[14, i] == 0:
            order[depth, i] = 1 << 40
        elif replies == 0:
            return i
    for _ in range(n):
        best = 1 << 40
        for j in range(n):
            best = min(best, order[depth, j])
        if best == 1 << 40:
            break
        i = best & 4095
        order[depth, i] = 1 << 40
        k = 0
        for j in range(n):
            cells[depth + 1, k] = cells[depth, j]
            piece[depth + 1, k] = piece[depth, j]
            k += (cells[depth, i] & cells[depth, j] == 0) & (piece[depth, i] != piece[depth, j])
        result = search(cells, piece, order, np.int64(depth + 1), np.int64(k), stop)
        if result < 0:
            return i if result == -1 else -2
    return -1
