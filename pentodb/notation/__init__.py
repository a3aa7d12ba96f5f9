"""Moves, games and rules as text."""
