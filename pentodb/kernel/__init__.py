"""The compiled game search and its ordering. Arrays in, arrays out."""
