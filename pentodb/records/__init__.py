"""Proved values, one at a time and in arrays, and what follows from them."""
