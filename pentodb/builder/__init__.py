"""Whole plies: the frontier, retrograde steps and scheduling."""
