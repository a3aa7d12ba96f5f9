"""Proves stored values again, with the verifier's own solver."""
