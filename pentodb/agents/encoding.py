"""A position as a learning agent sees it. Both adapters use the same numbers."""

import numpy as np
from numpy.typing import NDArray

from pentodb import Position, Rules


def action_mask(position: Position) -> NDArray[np.bool_]:
    """For each action, whether it is legal."""
    return position.rules.masks(position.rules.pack([position]))[0]


def returns(position: Position) -> list[float]:
    """For the first player and the second: 1 for a win, -1 for a loss, else 0."""
    rules = position.rules
    if not position.is_over() or (rules.draws and position.ply == len(rules.pieces)):
        return [0.0, 0.0]
    first_wins = (position.to_move == "first") == rules.misere
    return [1.0, -1.0] if first_wins else [-1.0, 1.0]


def planes(position: Position) -> NDArray[np.int8]:
    """Indexed by plane, rank and file.

    Plane 0 marks the free cells. Then each piece has a plane, all 1 until the piece is placed.
    The last is all 1 when the second player is to move.
    """
    rules, placed = position.rules, {move.piece for move in position.moves}
    found = np.empty((len(rules.pieces) + 2, rules.height, rules.width), np.int8)
    found[0] = board_cells(rules)
    for move in position.moves:
        for file, rank in move.points:
            found[0, rank, file] = 0
    found[1:-1] = np.array([piece.name not in placed for piece in rules.pieces])[:, None, None]
    found[-1] = position.ply % 2
    return found


def board_cells(rules: Rules) -> NDArray[np.bool_]:
    """By rank and file, whether a cell is no hole."""
    cells = np.ones((rules.height, rules.width), np.bool_)
    for hole in rules.holes:
        cells[int(hole[1:]) - 1, ord(hole[0]) - ord("a")] = False
    return cells
