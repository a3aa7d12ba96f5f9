"""Grades OpenSpiel's MCTS, playing both sides of the standard game, against perfect play.

`python -m tools.grade_mcts [--games N] [--simulations N]` prints the table of docs/programs.md.
"""

import click
import numpy as np
from open_spiel.python.algorithms import mcts

from pentodb import ILLEGAL, Pentodb, Position, mistakes_by_ply
from pentodb.agents import openspiel_game

EXPLORATION = 2


def play(simulations: int, seed: int) -> Position:
    game, chance = openspiel_game(), np.random.RandomState(seed)
    rollouts = mcts.RandomRolloutEvaluator(1, chance)
    bot = mcts.MCTSBot(game, EXPLORATION, simulations, rollouts, random_state=chance)
    state = game.new_initial_state()
    while not state.is_terminal():
        state.apply_action(bot.step(state))
    return state.position


@click.command(help=__doc__)
@click.option("--games", default=20, show_default=True)
@click.option("--simulations", default=500, show_default=True, help="For each move.")
def main(games: int, simulations: int) -> None:
    played = [play(simulations, seed) for seed in range(games)]
    click.echo("| Move | Won positions | Legal moves | Share that win | Mistakes | Error rate |")
    click.echo("|--:|--:|--:|--:|--:|--:|")
    with Pentodb(":memory:") as db:
        for row in mistakes_by_ply(db.review_many(played)):
            before = [" ".join(game.moves[: row.ply - 1]) for game in played if game.ply >= row.ply]
            batch = db.rules.pack(before)
            won = batch[db.values(batch, search=True) == 1]
            if not len(won):
                continue
            values = db.action_values(won, search=True)
            legal, winning = (values != ILLEGAL).sum(axis=1), (values == 1).sum(axis=1)
            share = (winning / legal).mean()
            click.echo(
                f"| {row.ply} | {row.at_stake} | {legal.mean():,.0f} | {share:.1%} "
                f"| {row.mistakes} | {row.mistakes / row.at_stake:.0%} |"
            )


if __name__ == "__main__":
    main()
