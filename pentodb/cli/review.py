"""`pentodb review`."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from pentodb import (
    InputError,
    Position,
    Review,
    ReviewedMove,
    Rules,
    Value,
    draw,
    mistakes_by_ply,
    read_games,
    save_svg,
)
from pentodb.cli import options
from pentodb.cli.hints import Hints
from pentodb.cli.output import (
    board_text,
    in_plies,
    outcome,
    plural,
    print_json,
    print_table,
    use_color,
)

_PATH = re.compile(r"[^:]*[/\\][^:]*|\S+\.[a-z]{2,4}", re.IGNORECASE)
_CELLS = re.compile(r"([a-z][0-9]+\W*){4}|^([a-z][0-9]+\W*)+$", re.IGNORECASE)


@click.command("review")
@click.argument("words", metavar="[GAME]...", nargs=-1)
@click.option("--file", metavar="FILE", help="Read one game, or one a line (- is stdin).")
@click.option("--games", "one_a_line", is_flag=True, help="Take each line as a game of its own.")
@click.option("--length", is_flag=True, help="Find every slower win, however long that takes.")
@options.time_limit_option
@options.search_options
@options.json_option
@options.svg_option
def command(
    words: tuple[str, ...],
    file: str | None,
    one_a_line: bool,
    source: options.SourceOptions,
    as_json: bool,
    svg: Path | None,
    **how: Any,
) -> None:
    """Mark each move that threw away a win or a draw, and each that put a win off.

    GAME is the moves, or a file that holds them. Without it, they are read from standard input.
    For a file of many games, one a line, it sums up each side's mistakes by ply.
    """
    if file is not None and words:
        raise click.UsageError("give a GAME or --file, not both")
    if len(words) == 1 and (words[0] == "-" or os.path.isfile(words[0])):
        file = words[0]
    elif file is None and not words:
        file = "-"
    if file == "-" and sys.stdin.isatty():
        click.echo("Paste the game, then press Ctrl-D on a new line.", err=True)
    with source.open() as pentodb:
        rules = pentodb.rules
        if file is None and (game := _parse(words, rules)):
            games = [game]
        else:
            games = read_games(words[0] if file is None else file, rules, one_a_line=one_a_line)
        if one_a_line or len(games) > 1:
            if svg:
                raise InputError("--svg draws one game, not a list of games")
            reviews = pentodb.review_many(games, **how)
            source.progress.clear()
            _print_summary(reviews, as_json)
            return
        [game] = games
        review = pentodb.review(game, **how)
    if as_json:
        print_json(review.to_dict())
    else:
        _print_review(game, review, source.hints)
    if svg:
        save_svg(review.to_svg(), svg)


def _parse(words: tuple[str, ...], rules: Rules) -> Position | None:
    """None if the words look like the name of a file, whose reader then says what is wrong."""
    try:
        return rules.parse(" ".join(words))
    except InputError:
        if len(words) > 1 or not _PATH.fullmatch(words[0]) or _CELLS.search(words[0]):
            raise
    return None


def _print_summary(reviews: list[Review], as_json: bool) -> None:
    plies = mistakes_by_ply(reviews)
    if as_json:
        for review in reviews:
            print_json(review.to_dict())
        print_json({"games": len(reviews), "plies": [ply.to_dict() for ply in plies]})
        return
    print_table(
        ["ply", "player", "moves", "at stake", "mistakes", ">rate"],
        [
            (p.ply, p.player, p.moves, p.at_stake, p.mistakes, _rate(p.mistakes, p.at_stake))
            for p in plies
        ],
    )
    click.echo(f"\n{plural(len(reviews), 'game')}.")
    for player in ("first", "second"):
        won = sum(review.finished and review.winner == player for review in reviews)
        mistakes = sum(ply.mistakes for ply in plies if ply.player == player)
        at_stake = sum(ply.at_stake for ply in plies if ply.player == player)
        click.echo(
            f"The {player} player won {won:,}, and made {plural(mistakes, 'mistake')} "
            f"in {plural(at_stake, 'move')} with something at stake."
        )
    if unjudged := sum(ply.unjudged for ply in plies):
        click.echo(f"{plural(unjudged, 'move')} could not be judged in the time.")


def _rate(mistakes: int, at_stake: int) -> str:
    return f"{mistakes / at_stake:.1%}" if at_stake else "-"


def _print_review(game: Position, review: Review, hints: Hints) -> None:
    click.echo(f"{board_text(game)}\n")
    rows = [
        (m.number, m.player, m.move, outcome(m.value, m.plies_left), _note(m)) for m in review.moves
    ]
    if rows:
        print_table(["ply", "player", "move", "value", ""], rows)
        click.echo()
    before = game.rules.start
    for reviewed in review.moves:
        if reviewed.mistake:
            _print_mistake(before, reviewed, hints)
        before = before.play(reviewed.move)
    click.echo(" ".join([_result(review), *_totals(review)]))
    if any(
        m.value is Value.WIN and not m.quicker and None in (m.plies_left, m.best_plies_left)
        for m in review.moves
    ):
        click.echo("Some wins may be slower than they need be; --length settles them all.")


def _note(move: ReviewedMove) -> str:
    if move.mistake:
        return f"mistake: {move.better} kept the {move.best_value}"
    if move.quicker:
        return f"slower: {move.quicker} wins{in_plies(move.best_plies_left) or ' sooner'}"
    return "not judged" if move.mistake is None else ""


def _result(review: Review) -> str:
    if review.winner:
        result = "has won" if review.finished else "wins from here with best play"
        return f"The {review.winner} player {result}."
    if review.value is Value.DRAW:
        return f"The game is drawn{'' if review.finished else ' from here with best play'}."
    return "Who wins from here is unknown."


def _totals(review: Review) -> Iterator[str]:
    thrown = Counter(move.best_value for move in review.moves if move.mistake)
    unjudged = sum(move.mistake is None for move in review.moves)
    if thrown[Value.WIN] or not unjudged:
        moves = plural(thrown[Value.WIN], "move") if thrown[Value.WIN] else "No move"
        yield f"{moves} threw away a win."
    if thrown[Value.DRAW]:
        yield f"{plural(thrown[Value.DRAW], 'move')} threw away a draw."
    if slower := sum(move.quicker is not None for move in review.moves):
        yield f"{plural(slower, 'move')} put off a win."
    if unjudged:
        yield f"{plural(unjudged, 'move')} could not be judged in the time."


def _print_mistake(before: Position, reviewed: ReviewedMove, hints: Hints) -> None:
    if reviewed.value is Value.DRAW:
        fate = f"allows a draw by {reviewed.punishment}"
    elif reviewed.punishment:
        fate = f"loses to {reviewed.punishment}"
    else:
        fate = "loses by leaving no legal move"
    click.echo(
        f"Move {reviewed.number}: {reviewed.move} {fate}. "
        f"{reviewed.better} kept the {reviewed.best_value}:\n\n"
        f"{draw(before, reviewed.better, color=use_color())}\n"
    )
    choices = plural(before.count_moves(), "legal move")
    if reviewed.winning_moves:
        click.echo(f"{reviewed.winning_moves:,} of {choices} would have won.\n")
    elif reviewed.best_value is Value.WIN:
        advice = hints.command("analyze", str(before))
        click.echo(f"How many of the {choices} win is unknown; {advice} finds out.\n")
