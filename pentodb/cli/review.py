"""`pentodb review`."""

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pentodb.cli import options
from pentodb.cli.output import (
    plural,
    print_json,
    print_table,
    use_color,
    write_svg,
)
from pentodb.errors import InputError
from pentodb.game.notation import MAX_TEXT
from pentodb.render.text import draw
from pentodb.text_input import STDIN, at_line, display_name, numbered_lines

if TYPE_CHECKING:
    from pentodb.analysis.review import Review

# No move has a slash, or a dot followed only by letters.
_FILE_NAME = re.compile(r".*[/\\].*|\S+\.[a-z]{2,4}", re.IGNORECASE)


@click.command("review")
@click.argument("words", metavar="[GAME]...", nargs=-1)
@click.option("--file", metavar="FILE", help="Read the game from FILE (- is stdin).")
@options.search_options
@options.json_option
@options.svg_option
def command(
    words: tuple[str, ...],
    file: str | None,
    db: str | None,
    board: str | None,
    workers: int | None,
    no_book: bool,
    as_json: bool,
    svg: Path | None,
) -> None:
    """Mark each move that threw away a win, and show one that kept it.

    GAME is the moves, or a file that holds them. Without it, they are read from standard input.
    """
    game = " ".join(words)
    if file is not None and words:
        raise click.UsageError("give a GAME or --file, not both")
    if file is None and _names_a_file(words):
        file = game or STDIN
    if file is not None:
        game = _read_game(file)
    with options.open_with_progress(db, board, no_book, workers) as (pentodb, _):
        review = pentodb.review(game)
    if as_json:
        print_json(review.to_dict())
    else:
        _print_review(review)
    write_svg(review, svg)


def _names_a_file(words: tuple[str, ...]) -> bool:
    if len(words) != 1:
        return not words
    return words[0] == STDIN or os.path.isfile(words[0]) or bool(_FILE_NAME.fullmatch(words[0]))


def _read_game(file: str) -> str:
    if file == STDIN and sys.stdin.isatty():
        click.echo("Paste the game, then press Ctrl-D on a new line.", err=True)
    game = ""
    for number, line in numbered_lines(file):
        if moves := line.partition("#")[0].strip():
            game += f"{moves} "
        if len(game) > MAX_TEXT:
            raise at_line(file, number, f"the game has over {MAX_TEXT} characters")
    if not game:
        raise InputError(f"{display_name(file)} holds no game")
    return game


def _print_review(review: "Review") -> None:
    click.echo(f"{draw(review._position, None, use_color())}\n")
    rows = [
        (m.number, m.player, m.move, m.value, f"mistake: {m.better} kept the win" * bool(m.mistake))
        for m in review.moves
    ]
    if rows:
        print_table(["ply", "player", "move", "value", ""], rows)
        click.echo()
    result = "has won" if review.finished else "wins from here with best play"
    mistakes = sum(bool(move.mistake) for move in review.moves)
    thrown = plural(mistakes, "move") if mistakes else "No move"
    click.echo(f"The {review.winner} player {result}. {thrown} threw away a win.")
