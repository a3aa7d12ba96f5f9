"""The rules for many states at once. Unlike the rest of game/, this loads NumPy."""
