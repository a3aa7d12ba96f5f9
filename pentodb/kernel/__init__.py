"""The compiled search for a winning move. It takes and returns arrays, and reads no database."""
