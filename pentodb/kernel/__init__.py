"""The compiled searches. Arrays in, arrays out."""
