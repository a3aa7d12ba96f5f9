"""`pentodb analyze`."""

from dataclasses import replace
from itertools import groupby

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
    length: bool,
    scheduler: str | None,
    source: options.SourceOptions,
    as_json: bool,
) -> None:
    """Value every legal move in POSITION, searching where needed."""
    with source.open() as pentodb:
        asked = pentodb.rules.parse(position or "start")
        answer = pentodb.analyze(
            asked, pieces=" ".join(pieces) if pieces else None, length=length, scheduler=scheduler
        )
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
    for piece in sorted(by_piece, key=lambda piece: (-_wins(by_piece[piece]), piece)):
        _print_piece(piece, by_piece[piece], margin)


def _wins(moves: list[MoveValue]) -> int:
    return sum(entry.value == Value.WIN for entry in moves)


def _outcome(entry: MoveValue) -> str:
    return outcome(entry.value, entry.plies_left)


def _print_piece(piece: str, moves: list[MoveValue], margin: int) -> None:
    draws = sum(entry.value == Value.DRAW for entry in moves)
    counts = f"{_wins(moves)} winning{f' and {draws} drawing' * bool(draws)}"
    click.echo(f"\n{piece}: {counts}, of {plural(len(moves), 'move')}")
    for heading, entries in groupby(moves, _outcome):
        print_moves(heading, (entry.move for entry in entries), margin)
