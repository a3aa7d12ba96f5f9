"""Random games, and slow, plain answers to hold the solver and the builder against."""

import random
from functools import cache

from pentodb import Rules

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
