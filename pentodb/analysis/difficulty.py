"""The engine's levels, apart from the engine, so that listing them does not load Numba."""

PERFECT = "perfect"
LEVELS = {PERFECT: 0.0, "medium": 0.25, "easy": 0.6}
"""How often each level plays a losing move on purpose."""
