"""`pentodb analyze`."""

from collections import Counter
from dataclasses import replace
from itertools import groupby
from typing import Any

import click

from pentodb import MoveValue, Value
from pentodb.cli import options
from pentodb.cli.output import outcome, plural, print_answer, print_moves


@click.command("analyze")
@options.position_argument
@click.option("--top", type=click.IntRange(1), metavar="N", help="List only the N best moves.")
@click.option(
    "--piece", "pieces", multiple=True, metavar="NAMES", help="Value only these pieces' moves."
)
@options.length_option
@options.scheduler_option
@options.search_options
@options.json_option
def command(
    position: str | None,
    top: int | None,
    pieces: tuple[str, ...],
    source: options.SourceOptions,
    as_json: bool,
    **how: Any,
) -> None:
    """Value every legal move in POSITION, searching where needed."""
    with source.open() as pentodb:
        asked = pentodb.rules.parse(position or "start")
        answer = pentodb.analyze(asked, pieces=" ".join(pieces) if pieces else None, **how)
    moves = (answer.moves or ())[:top]
    if as_json or top:
        print_answer(asked, replace(answer, moves=moves), source.hints, as_json)
    else:
        print_answer(asked, replace(answer, moves=None), source.hints)
        _print_by_piece(moves)
    if pieces and not moves and not as_json:
        click.echo(f"\nNo legal move places {' or '.join(pieces).upper()}.")


def _print_by_piece(moves: tuple[MoveValue, ...]) -> None:
    by_piece: dict[str, list[MoveValue]] = {}
    for entry in moves:
        by_piece.setdefault(entry.move.piece, []).append(entry)
    margin = max((len(_outcome(entry)) for entry in moves), default=0)
    values = {piece: Counter(entry.value for entry in its) for piece, its in by_piece.items()}
    for piece in sorted(by_piece, key=lambda piece: (-values[piece][Value.WIN], piece)):
        wins, draws = values[piece][Value.WIN], values[piece][Value.DRAW]
        counts = f"{wins} winning and {draws} drawing" if draws else f"{wins} winning"
        click.echo(f"\n{piece}: {counts}, of {plural(len(by_piece[piece]), 'move')}")
        for heading, entries in groupby(by_piece[piece], _outcome):
            print_moves(heading, (entry.move for entry in entries), margin)


def _outcome(entry: MoveValue) -> str:
    return outcome(entry.value, entry.plies_left)
