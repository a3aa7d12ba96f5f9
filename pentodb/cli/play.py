"""`pentodb play`."""

from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import Any

import click

from pentodb import DatabaseError, InputError, Level, Move, Pentodb, Position, Value
from pentodb.cli import options
from pentodb.cli.output import WIDTH, board_text, in_plies, plural, print_moves
from pentodb.cli.progress import ProgressDisplay

_HELP = "Type a move as its cells, such as {example}; or moves, hint, undo, help or quit."
_MOST_REPLIES_VALUED = 500  # more would keep the player waiting for seconds


@click.command("play")
@options.position_argument
@click.option(
    "--side",
    type=click.Choice(["first", "second"], case_sensitive=False),
    help="The side that you play.  [default: the one to move]",
)
@click.option(
    "--level",
    type=click.Choice(list(map(str, Level)), case_sensitive=False),
    default=str(Level.PERFECT),
    show_default=True,
    help="The easier levels make mistakes on purpose.",
)
@click.option("--seed", type=int, metavar="N", help="Make the engine's random choices repeatable.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="The engine moves within this long, even if it has proved nothing.",
)
@options.search_options
def command(
    position: str | None, side: str | None, source: options.SourceOptions, **engine: Any
) -> None:
    """Play against the engine, from POSITION (default: start)."""
    with source.open() as pentodb:
        start = pentodb.rules.parse(position or "start")
        _Match(pentodb, source.progress, side or start.to_move, start, **engine).run()


@dataclass
class _Match:
    pentodb: Pentodb
    progress: ProgressDisplay
    side: str
    position: Position
    level: str
    seed: int | None
    time_limit: float | None
    told_usage: bool = False

    def run(self) -> None:
        rules = self.position.rules
        click.echo(
            f"You play {self.side}. Whoever cannot place a piece "
            f"{'wins' if rules.misere else 'loses'}"
            f"{', but it is a draw if every piece is placed' * rules.draws}."
        )
        try:
            while not self.position.is_over():
                if self.position.to_move != self.side:
                    move = self._engine_move(self.level)
                    self.position = self.position.play(move)
                    click.echo(f"\nThe engine plays {move}.")
                elif not self._take_turn():
                    return
        finally:  # so that Ctrl-C, or a position that is too large for the engine, loses no game
            if not self.position.is_over():
                self.progress.clear()
                click.echo(f"\nThe game so far: {self.position}")
        self._draw()
        click.echo(f"{self._result()}\nThe game: {self.position}")

    def _result(self) -> str:
        if (winner := self.pentodb.query(self.position).winner) is None:
            return "Every piece is placed: it is a draw."
        stuck = "You" if self.position.to_move == self.side else "The engine"
        return f"{stuck} cannot move: {'you win' if winner == self.side else 'the engine wins'}."

    def _take_turn(self) -> bool:
        """Reads until the position changes. False if the player leaves."""
        before, legal = self.position, self.position.legal_moves()
        self._draw()
        click.echo(f"{_draw_pieces(before)}\n\nYou have {plural(len(legal), 'legal move')}.")
        usage = _HELP.format(example="".join(legal[0].cells))
        if not self.told_usage:
            click.echo(usage)
            self.told_usage = True
        while self.position == before:
            line = _read_line()
            try:
                match line.lower().split():
                    case ["quit" | "q" | "exit"]:
                        return False
                    case ["help" | "?"] | []:
                        click.echo(usage)
                    case ["moves", *pieces]:
                        self._list_moves(" ".join(pieces) or None)
                    case ["hint"]:
                        self._hint()
                    case ["undo"]:
                        self._undo()
                    case _:
                        self.position = self.position.play(line)
            except (InputError, DatabaseError) as error:
                click.echo(f"Error: {error}", err=True)
        return True

    def _undo(self) -> None:
        if self.position.ply < 2:
            raise InputError("you have no move to take back")
        self.position = self.position.undo().undo()

    def _list_moves(self, pieces: str | None) -> None:
        moves = self.position.legal_moves(pieces)
        for piece, its_moves in groupby(moves, lambda move: move.piece):
            print_moves(piece, its_moves)
        narrower = "" if pieces else f"; `moves {moves[0].piece}` lists one piece's"
        click.echo(f"{plural(len(moves), 'legal move')}{narrower}.")

    def _hint(self) -> None:
        move = self._engine_move(Level.PERFECT)
        advice = self._explain(move)
        self.progress.clear()
        self._draw(move)
        click.echo(advice)

    def _explain(self, move: Move) -> str:
        after = self.position.play(move)
        answer = self.pentodb.solve(after, time_limit=self.time_limit)
        if answer.value is Value.UNKNOWN:
            return f"{move} looks best, but nothing is proved in the time."
        if not answer.legal_moves:
            if answer.value is Value.DRAW:
                return f"{move} draws. It places the last piece."
            verb = "wins" if answer.value is Value.LOSS else "loses, as every move does"
            return f"{move} {verb}. It leaves the engine no move."
        plies = in_plies(answer.plies_left and answer.plies_left + 1)
        leaves = f"It leaves the engine {plural(answer.legal_moves, 'legal move')}"
        if answer.value is Value.LOSS:
            return f"{move} wins{plies}. {leaves}, and none of them saves it."
        if answer.value is Value.DRAW:
            opening = "" if self.time_limit else "No move wins, but "
            return f"{opening}{move} draws. {leaves}, and none of them wins."
        if self.time_limit and self.pentodb.query(self.position).value is not Value.LOSS:
            return f"{move} looked best in the time, but it loses to {answer.move}."
        how = f"; {move} does so{plies}" if plies else f", but {move} is hard to answer"
        verdict = f"Every move loses{how}. {leaves}"
        if self.time_limit or answer.legal_moves > _MOST_REPLIES_VALUED:
            return f"{verdict}, among which it must find one like {answer.move}."
        winning = sum(entry.value is Value.WIN for entry in self.pentodb.analysis(after))
        return f"{verdict}, and it wins with {winning:,} of them, such as {answer.move}."

    def _engine_move(self, level: str) -> Move:
        move = self.pentodb.choose_move(
            self.position, level=level, seed=self.seed, time_limit=self.time_limit
        )
        self.progress.clear()
        assert move is not None
        return move

    def _draw(self, mark: Move | None = None) -> None:
        """By default it marks the move that the engine has just played."""
        if not mark and self.position.to_move == self.side and self.position.moves:
            mark = self.position.moves[-1]
        click.echo(f"\n{board_text(self.position, mark)}\n")


def _read_line() -> str:
    try:
        return input("> ").strip()
    except EOFError:
        return "quit"
    except UnicodeDecodeError:
        raise InputError("standard input is not UTF-8 text") from None


def _draw_pieces(position: Position) -> str:
    """The pieces that can be placed now, side by side, each lying flat."""
    shelves: list[list[list[str]]] = [[]]
    fitting = {move.piece for move in position.legal_moves()}
    for piece in (piece for piece in position.rules.pieces if piece.name in fitting):
        shape = min(piece.orientations, key=lambda shape: max(y for _, y in shape))
        width, height = (max(along) + 1 for along in zip(*shape, strict=True))
        # A name of several letters would distort the shape, so it is written above it.
        mark, rows = (piece.name, []) if len(piece.name) == 1 else ("#", [piece.name])
        rows += [
            "".join(mark if (x, y) in shape else " " for x in range(width)) for y in range(height)
        ]
        rows = [f"  {row:{max(width, len(piece.name))}}" for row in rows]
        if sum(len(drawn[0]) for drawn in [*shelves[-1], rows]) > WIDTH:
            shelves.append([])
        shelves[-1].append(rows)
    return "\n\n".join(map(_side_by_side, shelves))


def _side_by_side(blocks: list[list[str]]) -> str:
    return "\n".join(
        "".join(row.ljust(len(block[0])) for row, block in zip(rows, blocks, strict=True)).rstrip()
        for rows in zip_longest(*blocks, fillvalue="")
    )
