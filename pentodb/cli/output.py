"""Printing answers on stdout."""

import json
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

from pentodb import Answer, Position, Value, draw
from pentodb.cli.hints import Hints

WIDTH = 80
_SOURCES = {
    "search": "Proved by search.",
    "database": "From the database.",
    "book": "From the book.",
    "table": "From a table.",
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


def print_moves(heading: str, moves: Iterable[str], margin: int = 4) -> None:
    """As many to a line as fit, beside a heading of up to `margin` characters."""
    import textwrap  # here, so that a lookup does not load it

    lines = textwrap.wrap("  ".join(moves), WIDTH - margin - 4)
    click.echo(f"  {heading:<{margin}}  " + f"\n{'':{margin + 4}}".join(lines))


def in_plies(count: int | None) -> str:
    """To follow "wins", if the length is known and the game is not over."""
    return f" in {count} {'ply' if count == 1 else 'plies'}" if count else ""


def outcome(value: Value, plies_left: int | None) -> str:
    """For a table, such as "win in 5"."""
    return f"{value} in {plies_left}" if plies_left else value


def board_text(position: Position, mark: str | None = None) -> str:
    """The board, and under it whose pieces are whose, unless they are shared."""
    board, hands = draw(position, mark, color=use_color()), []
    placed = {move.piece for move in position.moves}
    for player, hand in zip(("first", "second"), position.rules.hands or (), strict=False):
        held = " ".join(name for name in hand if name not in placed) or "no piece"
        used = " ".join(name for name in hand if name in placed)
        hands.append(f"The {player} player holds {held}{f', and has placed {used}' * bool(used)}.")
    return "\n".join([board, "", *hands]) if hands else board


def _verdict(answer: Answer) -> str:
    mover, choices = f"{answer.to_move} player", plural(answer.legal_moves, "legal move")
    wins = f"The {answer.winner} player wins{in_plies(answer.plies_left)}"
    if answer.value is Value.LOSS:
        plight = f"loses with any of {choices}" if answer.legal_moves else "has no legal move"
        return f"{wins}: the {mover} {plight}."
    if answer.value is Value.WIN:
        if answer.move:
            return f"{wins} by playing {answer.move}, out of {choices}."
        if answer.legal_moves:
            return f"{wins}, with {choices} to choose from."
        return f"{wins}, having no legal move."
    if answer.move:
        return f"The {mover} draws by playing {answer.move}, out of {choices}; none wins."
    if answer.legal_moves:
        return f"The {mover} can draw, with {choices} to choose from; none wins."
    return "The game is drawn: every piece is placed."


def _sentence(answer: Answer, hints: Hints) -> str:
    if answer.value is Value.UNKNOWN:
        advice = hints.command("solve", *answer.position.split())
        choices = plural(answer.legal_moves, "legal move")
        return (
            f"The {answer.to_move} player has {choices}. Who wins is unknown; {advice} finds out."
        )
    return f"{_verdict(answer)} {_SOURCES.get(answer.source or '', '')}".rstrip()


def lacks_length(answer: Answer) -> bool:
    """Whether the answer falls short of what `--length` asks."""
    return answer.line is None and answer.value is not Value.DRAW


def print_answer(
    position: Position, answer: Answer, hints: Hints, as_json: bool = False, length: bool = False
) -> None:
    """The board with the best move marked, who wins, and the moves if the answer lists them."""
    if as_json:
        print_json(answer.to_dict())
        return
    board = board_text(position, answer.move)
    click.echo(f"{answer.position}\n\n{board}\n\n{_sentence(answer, hints)}")
    if answer.line:
        click.echo(f"Best play: {' '.join(answer.line)}")
    elif length and lacks_length(answer) and answer.value is not Value.UNKNOWN:
        advice = hints.command("solve", *answer.position.split(), "--length")
        click.echo(f"Best play: not known; {advice} finds it.")
    if answer.moves:
        click.echo()
        rows = ((m.move, outcome(m.value, m.plies_left), m.replies) for m in answer.moves)
        print_table(["move", "value", "replies"], rows)


def answer_line(answer: Answer, as_json: bool, length: bool) -> str:
    if as_json:
        return json.dumps(answer.to_dict())
    line = (
        f"{answer.position}\t{answer.value}\t{answer.move or '-'}\t{answer.legal_moves}"
        f"\t{answer.source or '-'}"
    )
    if length:
        plies = "-" if answer.plies_left is None else answer.plies_left
        line += f"\t{plies}\t{' '.join(answer.line or '-')}"
    return line
