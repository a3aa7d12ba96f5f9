"""Printing answers on stdout."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

from pentodb import Answer, Position, Value, draw
from pentodb.cli.hints import Hints

_WIDTH = 80
_SOURCES = {
    "search": "Proved by search.",
    "database": "From the database.",
    "book": "From the book.",
    "rules": "By the rules.",
}


def use_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def is_stdout(file: str) -> bool:
    try:
        return file == "-" or os.path.samestat(os.stat(file), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False


def print_json(fields: dict[str, Any]) -> None:
    click.echo(json.dumps(fields))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | int]]) -> None:
    """Numbers, and columns whose heading starts with ">", are aligned to the right.

    Not a Rich table: loading and drawing one takes several times as long as a whole lookup.
    """
    listed = list(rows)
    right = [
        heading.startswith(">") or any(isinstance(row[column], int) for row in listed)
        for column, heading in enumerate(headings)
    ]
    lines = [[heading.removeprefix(">") for heading in headings]]
    lines += [[f"{cell:,}" if isinstance(cell, int) else cell for cell in row] for row in listed]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, right, strict=True)
        click.echo("  ".join(c.rjust(w) if r else c.ljust(w) for c, w, r in cells).rstrip())


def print_moves(heading: str, moves: Iterable[str]) -> None:
    """As many to a line as fit, beside a short heading."""
    import textwrap  # here, so that a lookup does not load it

    lines = textwrap.wrap("  ".join(moves), _WIDTH - 8)
    click.echo(f"  {heading:<6}" + f"\n{'':8}".join(lines))


def sentence(answer: Answer, hints: Hints) -> str:
    mover, choices = f"The {answer.to_move} player", plural(answer.legal_moves, "legal move")
    if answer.value is Value.WIN:
        verdict = f"{mover} wins by playing {answer.move}, out of {choices}."
    elif answer.value is Value.LOSS:
        plight = f"loses with any of {choices}" if answer.legal_moves else "has no legal move"
        verdict = f"The {answer.winner} player wins: the {answer.to_move} player {plight}."
    else:
        advice = hints.command("solve", *answer.position.split())
        return f"{mover} has {choices}. Who wins is unknown; {advice} finds out."
    return f"{verdict} {_SOURCES.get(answer.source or '', '')}".rstrip()


def print_answer(position: Position, answer: Answer, hints: Hints, as_json: bool = False) -> None:
    """The board with the winning move marked, who wins, and the moves if the answer lists them."""
    if as_json:
        print_json(answer.to_dict())
        return
    board = draw(position, answer.move, color=use_color())
    click.echo(f"{answer.position}\n\n{board}\n\n{sentence(answer, hints)}")
    if answer.moves:
        click.echo()
        rows = ((move.move, move.value, move.replies) for move in answer.moves)
        print_table(["move", "value", "replies"], rows)


def print_answer_line(answer: Answer, as_json: bool = False) -> None:
    if as_json:
        print_json(answer.to_dict())
    else:
        fields = answer.position, answer.value, answer.move, str(answer.legal_moves), answer.source
        click.echo("\t".join(field or "-" for field in fields))
