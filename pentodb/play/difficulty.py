"""The opponent's levels, apart from it, so that listing them loads no search."""

from enum import StrEnum


class Level(StrEnum):
    """How well `choose_move` plays. The easier levels make mistakes on purpose."""

    PERFECT = "perfect"
    MEDIUM = "medium"
    EASY = "easy"

    __repr__ = str.__repr__
