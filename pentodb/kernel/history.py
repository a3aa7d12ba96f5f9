"""Each ply's settings, and how often each placement has lately won at that ply."""

from typing import Any

import numpy as np

from pentodb.kernel.interface import SETTINGS_SIZE
from pentodb.kernel.layout import HISTORY, MAX_MOVES, SETTINGS
from pentodb.kernel.tuning import DECAY, GAIN
from pentodb.native.functions import compiled
from pentodb.native.memory import floats

_LEAST_RATE = 1e-6  # rates decay to this, not to 0: denormal floats are very slow


@compiled
def settings_at(work: int, ply: int) -> Any:
    return floats(work + SETTINGS + SETTINGS_SIZE * ply)


@compiled
def history_at(work: int, ply: int) -> Any:
    return floats(work + HISTORY + 4 * MAX_MOVES * ply)


@compiled
def remember(work: int, ply: int, placement: int, won: bool) -> None:
    settings, history = settings_at(work, ply), history_at(work, ply)
    if won:
        history[placement] += settings[GAIN] * (np.float32(1) - history[placement])
    else:
        history[placement] += settings[DECAY] * (np.float32(_LEAST_RATE) - history[placement])
