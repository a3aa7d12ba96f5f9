"""Compiles, caches and loads machine code; vector intrinsics. Knows nothing of the game."""
