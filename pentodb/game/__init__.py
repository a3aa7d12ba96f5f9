"""The rules of play, on integers. Reads no text and no files."""
