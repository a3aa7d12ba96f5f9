"""The one-player puzzle: covers a board with pieces in every way. `tilings.tile` starts it."""
