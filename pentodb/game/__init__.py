"""The game, in plain Python: rules, positions, moves, values, symmetry and notation."""
