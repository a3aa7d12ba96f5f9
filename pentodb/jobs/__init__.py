"""Runs batches of work on local cores or on Dask. Knows nothing of the game."""
