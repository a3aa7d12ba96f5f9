"""`pentodb analyze`."""

from dataclasses import replace

import click

from pentodb import MoveValue, Value
from pentodb.cli import options
from pentodb.cli.output import plural, print_answer, print_moves


@click.command("analyze")
@options.position_argument
@click.option("--top", type=click.IntRange(1), metavar="N", help="List only the N best moves.")
@click.option(
    "--piece", "pieces", multiple=True, metavar="LETTERS", help="Value only these pieces' moves."
)
@options.search_options
@options.json_option
def command(
    position: str | None,
    top: int | None,
    pieces: tuple[str, ...],
    source: options.Source,
    as_json: bool,
) -> None:
    """Value every legal move in POSITION, searching where needed."""
    with source.open() as pentodb:
        asked = pentodb.rules.parse(position or "start")
        answer = pentodb.analyze(asked, pieces=" ".join(pieces) if pieces else None)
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
    for piece in sorted(by_piece, key=lambda piece: (-_wins(by_piece[piece]), piece)):
        _print_piece(piece, by_piece[piece])


def _wins(moves: list[MoveValue]) -> int:
    return sum(entry.value == Value.WIN for entry in moves)


def _print_piece(piece: str, moves: list[MoveValue]) -> None:
    click.echo(f"\n{piece}: {_wins(moves)} winning, of {plural(len(moves), 'move')}")
    for value in (Value.WIN, Value.LOSS):
        if names := [entry.move for entry in moves if entry.value == value]:
            print_moves(value, names)
