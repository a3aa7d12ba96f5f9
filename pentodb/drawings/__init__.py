"""Reads drawn grids: positions, pieces and tiling boards."""
