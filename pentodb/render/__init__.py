"""Boards and sheets, as text and SVG."""
