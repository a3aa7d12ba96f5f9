"""`pentodb play`."""

from dataclasses import dataclass

import click

from pentodb.analysis.difficulty import LEVELS, PERFECT
from pentodb.api import Pentodb
from pentodb.cli import options
from pentodb.cli.output import ProgressDisplay, plural, use_color
from pentodb.errors import InputError
from pentodb.game.bits import piece_of
from pentodb.game.board import Board
from pentodb.game.notation import format_move, parse_moves
from pentodb.game.pieces import LETTERS, orientations
from pentodb.game.position import PLAYERS, Position
from pentodb.render.text import draw
from pentodb.solve.answers import WIN

_HELP = "Type a move as five cells, such as {example}; or hint, undo, help or quit."


@click.command("play")
@options.position_argument
@click.option(
    "--side",
    type=click.Choice(PLAYERS, case_sensitive=False),
    help="The side that you play.  [default: the one to move]",
)
@click.option(
    "--level",
    type=click.Choice(list(LEVELS), case_sensitive=False),
    default=PERFECT,
    show_default=True,
    help="The easier levels make mistakes on purpose.",
)
@click.option("--seed", type=int, metavar="N", help="Make the engine's random choices repeatable.")
@options.search_options
def command(
    position: str | None,
    side: str | None,
    level: str,
    seed: int | None,
    db: str | None,
    board: str | None,
    workers: int | None,
    no_book: bool,
) -> None:
    """Play against the engine, from POSITION (default: start)."""
    with options.open_with_progress(db, board, no_book, workers) as (pentodb, progress):
        start = Position.parse(Board.parse(pentodb.board), position or "start")
        _Game(pentodb, progress, side or start.to_move, level, seed, start).run()


@dataclass
class _Game:
    pentodb: Pentodb
    progress: ProgressDisplay
    side: str
    level: str
    seed: int | None
    position: Position
    told_usage: bool = False

    def run(self) -> None:
        click.echo(f"You play {self.side}. Whoever cannot place a piece loses.")
        while self._legal_moves():
            if self.position.to_move != self.side:
                move = self._engine_move(self.level)
                self.position = self.position.play(move)
                click.echo(f"\nThe engine plays {format_move(self.position.board, move)}.")
            elif not self._take_turn():
                click.echo(f"\nThe game so far: {self.position}")
                return
        self._draw(self._engines_last_move())
        lost = self.position.to_move == self.side
        click.echo(
            "You cannot move: the engine wins." if lost else "The engine cannot move: you win."
        )
        click.echo(f"The game: {self.position}")

    def _take_turn(self) -> bool:
        """Reads until the position changes. False if the player leaves."""
        before, legal = self.position, self._legal_moves()
        self._draw(self._engines_last_move())
        click.echo(f"{_draw_pieces(legal)}\n\nYou have {plural(len(legal), 'legal move')}.")
        usage = _HELP.format(example=format_move(before.board, legal[0])[2:])
        if not self.told_usage:
            click.echo(usage)
            self.told_usage = True
        while self.position == before:
            line = _read_line()
            try:
                match line.lower():
                    case "quit" | "q" | "exit":
                        return False
                    case "help" | "?" | "":
                        click.echo(usage)
                    case "hint":
                        self._hint()
                    case "undo":
                        self._undo()
                    case _:
                        self._play(line)
            except InputError as error:
                click.echo(f"Error: {error}", err=True)
        return True

    def _play(self, line: str) -> None:
        moves = parse_moves(self.position.board, line, self.position.moves)
        if len(moves) != self.position.ply + 1:
            raise InputError("type one move")
        self.position = self.position.play(moves[-1])

    def _undo(self) -> None:
        if self.position.ply < 2:
            raise InputError("you have no move to take back")
        self.position = Position(self.position.board, self.position.moves[:-2])

    def _hint(self) -> None:
        wins = self.pentodb.solve(str(self.position)).value == WIN
        move = self._engine_move(PERFECT)
        self._draw(move)
        name = format_move(self.position.board, move)
        click.echo(f"{name} wins." if wins else f"Every move loses, but {name} is hard to answer.")

    def _engine_move(self, level: str) -> int:
        move = self.pentodb.choose_move(str(self.position), level=level, seed=self.seed)
        self.progress.clear()
        assert move is not None
        return parse_moves(self.position.board, move)[0]

    def _engines_last_move(self) -> int | None:
        ours = self.position.to_move == self.side
        return self.position.moves[-1] if ours and self.position.moves else None

    def _legal_moves(self) -> list[int]:
        return self.position.board.legal_moves(self.position.state)

    def _draw(self, mark: int | None) -> None:
        click.echo(f"\n{draw(self.position, mark, use_color())}\n")


def _read_line() -> str:
    try:
        return input("> ").strip()
    except EOFError:
        return "quit"
    except UnicodeDecodeError:
        raise InputError("standard input is not UTF-8 text") from None


def _draw_pieces(legal: list[int]) -> str:
    """The pieces that still fit, side by side, each lying flat."""
    rows = ["", "", ""]
    for piece in sorted({piece_of(move) for move in legal}):
        shape = min(orientations(piece), key=lambda shape: max(y for _, y in shape))
        for y in range(len(rows)):
            across = range(max(x for x, _ in shape) + 3)
            rows[y] += "".join(LETTERS[piece] if (x, y) in shape else " " for x in across)
    return "\n".join(f"  {row}".rstrip() for row in rows).rstrip()
