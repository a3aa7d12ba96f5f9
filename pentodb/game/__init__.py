"""The rules, in plain Python: pieces, boards, positions, symmetry and notation."""
