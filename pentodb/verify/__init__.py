"""Checks stored values, with rules and a search of its own."""
