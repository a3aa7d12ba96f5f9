"""How many positions a ply has, up to symmetry: counted near the top, estimated below."""

import math
import random
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from pentodb.game.bits import CELLS, PIECE_SHIFT, PIECES
from pentodb.rules import Rules
from pentodb.store.store import Store

LAST_ESTIMATED_PLY = 5
_GAMES = 1000
_MOST_PLACEMENTS_PAIRED = 4096


def note_classes(store: Store, ply: int, count: int) -> None:
    """A fact of the game, so no change to the records can make it untrue."""
    if counted_classes(store, ply) != count:
        store.create().set_note(f"classes {ply}", b"%d" % count)


def counted_classes(store: Store, ply: int) -> int | None:
    """The exact number, if a build has walked all of the ply, or there is a table of it."""
    if (database := store.database) and (note := database.get_note(f"classes {ply}")):
        return int(note)
    for tables in (store.tables, store.shipped_tables):
        if tables and ply in tables.plies():
            return tables.totals()[ply].positions
    return None


def most_held(sources: Iterable[Any], ply: int, length: bool = False) -> int:
    """The most positions of a ply that one source has. Some may be None."""
    return max((each.tally().positions(ply, length) for each in sources if each), default=0)


def is_countable(rules: Rules, ply: int) -> bool:
    """Whether an exact count is quick."""
    few_pairs = rules.size <= 64 and len(rules.placements) <= _MOST_PLACEMENTS_PAIRED
    return ply <= (2 if few_pairs else 1)


@cache
def count_classes(rules: Rules, ply: int) -> int | None:
    """Exact if it `is_countable`; then an estimate of two digits; then None."""
    if not is_countable(rules, ply):
        return _estimate(rules, ply) if ply <= LAST_ESTIMATED_PLY else None
    if ply == 0:
        return 1
    openings = set(map(rules.symmetry.canonical, rules.legal(0)))
    return len(openings) if ply == 1 or not openings else _count_pairs(rules, openings)


def _count_pairs(rules: Rules, openings: set[int]) -> int:
    images = rules.symmetry.images
    cells = np.array([images(move & CELLS) for move in rules.placements], dtype=np.uint64)
    pieces = np.array([move >> PIECE_SHIFT for move in rules.placements], dtype=np.uint64)
    found: dict[int, list[np.ndarray]] = {}
    for opening in openings:
        first = rules.placement_index[opening]
        legal = np.frombuffer(rules.legal_flags(opening), np.bool_)
        if not rules.first_hand:  # either piece can come first, so one order is enough
            legal = legal & (pieces > pieces[first])
        least = (cells[legal] | cells[first]).min(axis=1)
        for piece in np.unique(pieces[legal]):
            pair = int(piece | pieces[first])
            found.setdefault(pair, []).append(least[pieces[legal] == piece])
    return sum(len(np.unique(np.concatenate(arrays))) for arrays in found.values())


def _estimate(rules: Rules, ply: int) -> int | None:
    """Knuth's estimate of the number of games, each weighed by how many share its class."""
    chance, images = random.Random(0), rules.symmetry.images
    total, orders = 0.0, math.factorial(ply)
    if rules.first_hand:  # each player's moves can change places only with each other
        orders //= math.comb(ply, ply // 2)
    for _ in range(_GAMES):
        state, games = 0, 1
        for played in range(ply):
            games *= rules.count_legal(state)
            if not games:
                break
            barred = state | PIECES & ~rules.hand_at(played)
            while (move := chance.choice(rules.placements)) & barred:
                pass
            state |= move
        else:
            cuts = sum(1 for _ in rules.cuts(state))
            total += games / orders / cuts / len(set(images(state)))
    return round(float(f"{total / _GAMES:.2g}")) or None
