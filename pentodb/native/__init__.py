"""Compiles Python functions to machine code, and caches and calls it. Knows nothing of the game."""
