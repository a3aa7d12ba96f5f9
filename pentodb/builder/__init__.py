"""Proves whole plies. Read builder.py first, and then the loop in run.py."""
