"""How many positions a ply has, up to symmetry: counted near the top, estimated below."""

import math
import random
from functools import cache

import numpy as np

from pentodb.game.bits import CELLS, PIECE_SHIFT
from pentodb.game.rules import Rules
from pentodb.store.database import Database

LAST_COUNTED_PLY = 2
LAST_ESTIMATED_PLY = 5
_GAMES = 1000


def note_classes(database: Database, ply: int, count: int) -> None:
    """A fact of the game, so no change to the records can make it untrue."""
    if counted_classes(database, ply) != count:
        database.set_note(f"classes {ply}", b"%d" % count)


def counted_classes(database: Database | None, ply: int) -> int | None:
    """The exact number, if a build has walked all of the ply."""
    note = database.get_note(f"classes {ply}") if database else None
    return None if note is None else int(note)


@cache
def count_classes(rules: Rules, ply: int) -> int | None:
    """Exact to LAST_COUNTED_PLY; then an estimate of two digits; then None."""
    if ply == 0:
        return 1
    openings = set(map(rules.symmetry.canonical, rules.placements))
    if ply == 1 or not openings:
        return len(openings)
    if ply == 2:
        return _count_pairs(rules, openings)
    return _estimate(rules, ply) if ply <= LAST_ESTIMATED_PLY else None


def _count_pairs(rules: Rules, openings: set[int]) -> int:
    images = rules.symmetry.images
    cells = np.array([images(move & CELLS) for move in rules.placements], dtype=np.uint64)
    pieces = np.array([move >> PIECE_SHIFT for move in rules.placements])
    found: dict[int, list[np.ndarray]] = {}
    for opening in openings:
        first = rules.placement_index[opening]
        legal = np.frombuffer(rules.legal_flags(opening), np.bool_) & (pieces > pieces[first])
        least = (cells[legal] | cells[first]).min(axis=1)
        for piece in np.unique(pieces[legal]):
            pair = int(piece | pieces[first])
            found.setdefault(pair, []).append(least[pieces[legal] == piece])
    return sum(len(np.unique(np.concatenate(arrays))) for arrays in found.values())


def _estimate(rules: Rules, ply: int) -> int | None:
    """Knuth's estimate of the number of games, each weighed by how many share its class."""
    chance, images = random.Random(0), rules.symmetry.images
    total = 0.0
    for _ in range(_GAMES):
        state, games = 0, 1
        for _ in range(ply):
            games *= rules.count_legal(state)
            if not games:
                break
            while (move := chance.choice(rules.placements)) & state:
                pass
            state |= move
        else:
            orders = math.factorial(ply) * sum(1 for _ in rules.cuts(state))
            total += games / orders / len(set(images(state)))
    return round(float(f"{total / _GAMES:.2g}")) or None
