"""`pentodb review`."""

import os
import re
import sys
from pathlib import Path

import click

from pentodb import InputError, Position, Review, ReviewedMove, Rules, draw, read_game, save_svg
from pentodb.cli import options
from pentodb.cli.hints import Hints
from pentodb.cli.output import plural, print_json, print_table, use_color

_PATH = re.compile(r"[^:]*[/\\][^:]*|\S+\.[a-z]{2,4}", re.IGNORECASE)
_CELLS = re.compile(r"([a-z][0-9]+\W*){4}", re.IGNORECASE)


@click.command("review")
@click.argument("words", metavar="[GAME]...", nargs=-1)
@click.option("--file", metavar="FILE", help="Read the game from FILE (- is stdin).")
@options.search_options
@options.json_option
@options.svg_option
def command(
    words: tuple[str, ...],
    file: str | None,
    source: options.Source,
    as_json: bool,
    svg: Path | None,
) -> None:
    """Mark each move that threw away a win, with one that kept it and the reply that wins.

    GAME is the moves, or a file that holds them. Without it, they are read from standard input.
    """
    if file is not None and words:
        raise click.UsageError("give a GAME or --file, not both")
    if file is None and _names_a_file(words):
        file = words[0] if words else "-"
    if file == "-" and sys.stdin.isatty():
        click.echo("Paste the game, then press Ctrl-D on a new line.", err=True)
    with source.open() as pentodb:
        rules = pentodb.rules
        game = _parse(words, rules) if file is None else read_game(file, rules)
        review = pentodb.review(game)
    if as_json:
        print_json(review.to_dict())
    else:
        _print_review(game, review, source.hints)
    if svg:
        save_svg(review.to_svg(), svg)


def _names_a_file(words: tuple[str, ...]) -> bool:
    if len(words) != 1:
        return not words
    return words[0] == "-" or os.path.isfile(words[0])


def _parse(words: tuple[str, ...], rules: Rules) -> Position:
    try:
        return rules.parse(" ".join(words))
    except InputError:
        if len(words) > 1 or not _PATH.fullmatch(words[0]) or _CELLS.search(words[0]):
            raise
    return read_game(words[0], rules)  # says why the file cannot be read


def _print_review(game: Position, review: Review, hints: Hints) -> None:
    click.echo(f"{draw(game, color=use_color())}\n")
    rows = [
        (m.number, m.player, m.move, m.value, f"mistake: {m.better} kept the win" * bool(m.mistake))
        for m in review.moves
    ]
    if rows:
        print_table(["ply", "player", "move", "value", ""], rows)
        click.echo()
    before = game.rules.start
    for reviewed in review.moves:
        if reviewed.mistake:
            _print_mistake(before, reviewed, hints)
        before = before.play(reviewed.move)
    result = "has won" if review.finished else "wins from here with best play"
    mistakes = sum(bool(move.mistake) for move in review.moves)
    thrown = plural(mistakes, "move") if mistakes else "No move"
    click.echo(f"The {review.winner} player {result}. {thrown} threw away a win.")


def _print_mistake(before: Position, reviewed: ReviewedMove, hints: Hints) -> None:
    choices = plural(before.count_moves(), "legal move")
    if reviewed.winning_moves is None:
        advice = hints.command("analyze", str(before))
        count = f"How many of the {choices} win is unknown; {advice} finds out."
    else:
        count = f"{reviewed.winning_moves:,} of {choices} would have won."
    click.echo(
        f"Move {reviewed.number}: {reviewed.move} loses to {reviewed.punishment}. "
        f"{reviewed.better} kept the win:\n\n"
        f"{draw(before, reviewed.better, color=use_color())}\n\n{count}\n"
    )
