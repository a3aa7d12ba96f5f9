"""Records by plain minimax, for any small rules, and false ones made from them."""

import random
from functools import cache

from pentodb import Rules, Value
from pentodb.records.record import Origin, Record
from tests.support.games import best_play, late_position, random_rules
from tests.support.known import KNOWN

_WORTH = {"loss": 1, "draw": 0, "win": -1}


def every_kind_of_rules(rounds=1):
    """Each mix of hands, misere and draws."""
    return [
        random_rules(seed, hands=seed & 1, misere=seed & 2, draws=seed & 4)
        for seed in range(8 * rounds)
    ]


def worth(rules, child):
    """Orders moves, by the position after them."""
    value, length = best_play(rules, child)
    return _WORTH[value] * (100 - (length or 0))


@cache
def true_record(rules, state):
    """With its exact length, for a canonical state."""
    value, length = best_play(rules, state)
    move = max(rules.legal(state), key=lambda move: worth(rules, state | move), default=None)
    bounds = () if length is None else (length, length)
    return Record(state, Value(value), None if value == "loss" else move, Origin.IMPORT, 0, *bounds)


def true_tree(rules, seed, most_moves=60):
    """A position, all its children, and a few games on from there."""
    root, chance = late_position(rules, seed, most_moves).state, random.Random(seed)
    states = [root, *(root | move for move in rules.legal(root))]
    for state in [root] * 4:
        while moves := rules.legal(state):
            states.append(state := state | chance.choice(moves))
    return [true_record(rules, s) for s in dict.fromkeys(map(rules.symmetry.canonical, states))]


def lies_about(rules, record):
    """Each wrong value, a move that is worse than it says, and each bound off by two."""
    moves, length = rules.legal(record.state), record.most
    for value in {Value.WIN, Value.LOSS, *[Value.DRAW] * rules.draws} - {record.value}:
        move = moves[0] if moves and value != "loss" else None
        yield "value", Record(record.state, value, move, Origin.IMPORT)
    if record.move:
        best = worth(rules, record.state | record.move)
        worse = [m for m in moves if worth(rules, record.state | m) < best]
        if worse:
            move = max(worse, key=lambda move: worth(rules, record.state | move))
            is_slow = record.value == "win" and worth(rules, record.state | move) > 0
            yield "slow move" if is_slow else "move", record._replace(move=move)
    if record.value != "draw":
        yield "least", record._replace(least=length + 2, most=255)
        if length >= 2:
            yield "most", record._replace(least=0, most=length - 2)


def rows_of(name):
    return [line.split("\t") for line in (KNOWN / name).read_text("utf-8").splitlines()]


def rules_of(flags):
    parts = (part.split() for part in flags.split("--")[1:])
    return Rules(**{name: value[0] if value else True for name, *value in parts})
