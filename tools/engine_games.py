"""Plays the engine, moving first, against random and greedy opponents: it must win every game.

`python -m tools.engine_games [--games N] [--board WxH]`. On 8x8 it needs the book.
"""

import random
import sys
import tempfile
from collections.abc import Callable

import click

from pentodb import Move, Pentodb, Position, Rules
from pentodb.cli import options

Opponent = Callable[[Position, list[Move]], Move]
"""Chooses among a position's legal moves, which come shuffled."""

OPPONENTS: dict[str, Opponent] = {
    "random": lambda _, moves: moves[0],
    "greedy": lambda at, moves: min(moves, key=lambda m: at.play(m).count_moves()),
}


def play_game(pentodb: Pentodb, opponent: Opponent, seed: int) -> Position:
    """A finished game. The engine has won if it made the last move, so if the ply is odd."""
    position, chance = pentodb.rules.start, random.Random(seed)
    while moves := position.legal_moves():
        if position.to_move == "first":
            position = position.play(pentodb.choose_move(position, seed=seed) or "")
        else:
            chance.shuffle(moves)
            position = position.play(opponent(position, moves))
    return position


@click.command(help=__doc__)
@click.option("--games", default=200, show_default=True, help="Games against each opponent.")
@options.rule_options("board")
@options.workers_option
def main(games: int, rules: Rules | None, workers: int | None) -> None:
    lost = 0
    with tempfile.TemporaryDirectory() as db, Pentodb(db, rules=rules, workers=workers) as pentodb:
        if pentodb.board == "8x8" and pentodb.query().value == "unknown":
            raise click.ClickException("the book does not hold the start; choose a small --board")
        for name, opponent in OPPONENTS.items():
            played = [play_game(pentodb, opponent, seed) for seed in range(games)]
            losses = [game for game in played if game.ply % 2 == 0]
            click.echo(
                f"{pentodb.board}, against {name}: won {games - len(losses)} of {games} "
                f"({len(set(map(str, played)))} different games)"
            )
            for game in losses:
                click.echo(f"lost: {game}")
            lost += len(losses)
    sys.exit(1 if lost else 0)


if __name__ == "__main__":
    main()
