"""`pentodb analyze`."""

import textwrap
from dataclasses import replace

import click

from pentodb import MoveValue, Value
from pentodb.cli import options
from pentodb.cli.output import plural, print_answer, print_json

_WIDTH = 80


@click.command("analyze")
@options.position_argument
@options.search_options
@options.json_option
def command(
    position: str | None,
    source: options.Source,
    as_json: bool,
) -> None:
    """Value every legal move in POSITION, searching where needed."""
    with source.open() as pentodb:
        asked = pentodb.rules.parse(position or "start")
        answer = pentodb.analyze(asked)
    if as_json:
        print_json(answer.to_dict())
        return
    print_answer(asked, replace(answer, moves=None))
    by_piece: dict[str, list[MoveValue]] = {}
    for entry in answer.moves or ():
        by_piece.setdefault(entry.move.piece, []).append(entry)
    for piece in sorted(by_piece, key=lambda piece: (-_wins(by_piece[piece]), piece)):
        _print_piece(piece, by_piece[piece])


def _wins(moves: list[MoveValue]) -> int:
    return sum(entry.value == Value.WIN for entry in moves)


def _print_piece(piece: str, moves: list[MoveValue]) -> None:
    click.echo(f"\n{piece}: {_wins(moves)} winning, of {plural(len(moves), 'move')}")
    for value in (Value.WIN, Value.LOSS):
        if names := "  ".join(entry.move for entry in moves if entry.value == value):
            lines = textwrap.wrap(names, _WIDTH - 8)
            click.echo(f"  {value:<6}" + f"\n{'':8}".join(lines))
