"""Random games, and slow, plain answers to hold the solver and the builder against."""

import random
from functools import cache

from pentodb import Rules
from pentodb.game.bits import ply_of
from pentodb.game.board import cell_name

SMALL, SQUARE = Rules("4x5"), Rules("5x5")
# On SQUARE, the first two moves each throw away a win; the first player then finishes the game.
GAME = "I:a1a2a3a4a5 L:b1c1d1e1e2 V:c2c3c4d4e4"


def position(size, text="start"):
    return Rules(size).parse(text)


def state_of(text, rules=SQUARE):
    return rules.parse(text).state


def random_position(rules, seed, plies=99):
    """After so many moves, or at the end of the game."""
    game, chance = rules.start, random.Random(seed)
    while game.ply < plies and (moves := game.legal_moves()):
        game = game.play(chance.choice(moves))
    return game


def states_along(game):
    return [sum(move.state for move in game.moves[:ply]) for ply in range(game.ply + 1)]


@cache
def _minimax(moves):
    return any(not _minimax(tuple(m for m in moves if not m & move)) for move in moves)


@cache
def is_won(rules, state):
    return _minimax(tuple(move for move in rules.placements if not move & state))


def wins(state, rules=SQUARE):
    return is_won(rules, state)


@cache
def winning_move(state, rules=SMALL):
    return next((move for move in rules.legal(state) if not is_won(rules, state | move)), None)


def random_rules(seed, **fixed):
    """Small enough for `best_play`."""
    chance = random.Random(seed)
    width, height = chance.choice([(4, 4), (4, 5), (5, 5), (3, 7), (5, 6), (9, 8)])
    pool = [*"FILNPTUVWXYZ", "2:I", "3:I", "3:L", "4:O", "4:T", "4:S", "H07"]
    pieces = chance.sample(pool, chance.randint(2, 7))
    cells = [cell_name((file, rank)) for rank in range(height) for file in range(width)]
    holes = chance.sample(cells, max(chance.choice([0, 0, 2]), len(cells) - 36))
    hand = chance.sample(pieces, len(pieces) // 2)
    flags = {name: chance.random() < 0.5 for name in ("hands", "misere", "draws")} | fixed
    flags["hands"] = hand if flags["hands"] else None
    return Rules(f"{width}x{height}", pieces=",".join(pieces), holes=holes, **flags)


def best_play(rules, state):
    """The value and the length, by plain minimax. A draw has no length."""
    return _best_play(rules, tuple(m for m in rules.placements if not m & state), ply_of(state))


@cache
def _best_play(rules, fitting, ply):
    ends = []
    for move in fitting:
        if not rules.first_hand or bool(move & rules.first_hand) == (ply % 2 == 0):
            ends.append(_best_play(rules, tuple(m for m in fitting if not m & move), ply + 1))
    if not ends:
        drawn = rules.draws and ply == len(rules.pieces)
        return ("draw", None) if drawn else ("win" if rules.misere else "loss", 0)
    if wins := [length for value, length in ends if value == "loss"]:
        return "win", 1 + min(wins)
    if ("draw", None) in ends:
        return "draw", None
    return "loss", 1 + max(length for _, length in ends)


def late_position(rules, seed, most_moves):
    """The first of a random game at which so many placements fit at most."""
    game = random_position(rules, seed)
    states = (
        s for s in states_along(game) if sum(not m & s for m in rules.placements) <= most_moves
    )
    return rules.position_of(next(states, game.state))


@cache
def classes_after(rules, start, depth):
    """The canonical states `depth` moves after `start`, by playing forwards."""
    canonical = rules.symmetry.canonical
    if depth == 0:
        return {canonical(start)}
    parents = classes_after(rules, start, depth - 1)
    return {canonical(state | move) for state in parents for move in rules.legal(state)}


@cache
def classes(ply):
    return tuple(sorted(classes_after(SMALL, 0, ply)))


def true_values(rules, to_ply):
    return {s: is_won(rules, s) for ply in range(to_ply + 1) for s in classes_after(rules, 0, ply)}


def last_moves(rules, state):
    """The moves that can have led here. Each gives a parent, `state ^ move`."""
    hand = rules.hand_at(ply_of(state) - 1)
    return {move for cut in rules.cuts(state) for move in cut if move & hand}
