"""Where a game was won and lost."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

from pentodb.analysis.steps import Steps
from pentodb.errors import InputError
from pentodb.game.move import Move
from pentodb.game.position import PLAYERS, Position
from pentodb.game.value import LOSS, UNKNOWN, WIN, Value
from pentodb.render.svg import Panel, panels_svg
from pentodb.results import Result
from pentodb.solve.answers import Answer
from pentodb.solve.lookup import child_values, find, look_up
from pentodb.solve.solver import Solver
from pentodb.store.store import value_of

# On a larger board, valuing every move of the first two plies takes from minutes to hours.
_SMALL_BOARD = 42
_FIRST_QUICK_PLY = 2


@dataclass(frozen=True)
class ReviewedMove(Result):
    """`value` is for `player`. A mistake threw away a win, and `better` would have kept it.

    `punishment` is a reply that wins, and `winning_moves` counts the moves that would have won,
    unless that would take a long search.
    """

    number: int
    player: str
    move: Move
    value: Value
    mistake: bool | None
    better: Move | None
    punishment: Move | None = None
    winning_moves: int | None = None


@dataclass(frozen=True)
class Review(Result):
    """`winner` has won if the game is `finished`, and otherwise wins from here with best play."""

    position: str
    finished: bool
    winner: str | None
    moves: tuple[ReviewedMove, ...]
    _position: Position = field(repr=False, compare=False)

    def to_svg(self) -> str:
        """The game with its moves numbered, then each mistake's position with a better move."""
        positions = _positions(self._position)
        labels = {m.move: f"{m.number}{'?' if m.mistake else ''}" for m in self.moves}
        result = "won" if self.finished else "wins with best play"
        caption = f"The {self.winner} player {result}"
        panels = [Panel(self._position, None, caption, labels)]
        for reviewed in self.moves:
            if reviewed.mistake:
                before = positions[reviewed.number - 1]
                caption = f"Move {reviewed.number}: {reviewed.better} wins"
                panels.append(Panel(before, reviewed.better, caption, labels))
        return panels_svg(panels)

    _repr_svg_ = to_svg


def review(solver: Solver, game: Position, report: Callable[[Review], None] | None) -> Review:
    """Solves each position of the game. `report` gets the review so far before each search."""
    if not game.in_order:
        raise InputError("a review needs the moves in order, which a drawn board does not show")
    positions = _positions(game)
    answers = [look_up(solver.store, position) for position in positions]

    def report_so_far() -> None:
        if report:
            report(_judge(game, answers, {}))

    unknown = [position for position in positions if answers[position.ply].value is UNKNOWN]
    steps = Steps(solver, "Positions solved", len(unknown))
    # Backwards: late positions are cheap, and a lost one settles the one before it.
    for position in reversed(unknown):
        report_so_far()
        answers[position.ply] = steps.solver.solve(position)
        steps.advance()
    thrown = [positions[m.number - 1] for m in _judge(game, answers, {}).moves if m.mistake]
    return _judge(game, answers, _count_winning_moves(solver, thrown, report_so_far))


def _count_winning_moves(
    solver: Solver, positions: list[Position], before_search: Callable[[], None]
) -> dict[int, int]:
    """By ply, for those of the positions where it is known or quick to find."""
    store, rules = solver.store, solver.store.rules
    winning: Counter[int] = Counter()
    open_children: dict[int, int] = {}
    for position in positions:
        state, ply = position.state, position.ply
        values = child_values(rules, state, find(store, state), lambda s: value_of(find(store, s)))
        unknown = [state | move for move, value in values.items() if value is UNKNOWN]
        if not unknown or ply >= _FIRST_QUICK_PLY or rules.size <= _SMALL_BOARD:
            winning[ply] = [*values.values()].count(LOSS)
            open_children |= dict.fromkeys(unknown, ply)
    if open_children:
        before_search()
    steps = Steps(solver, "Moves valued", len(open_children))
    with closing(steps.solver.prove_all(open_children)) as proofs:
        for child, known in proofs:
            winning[open_children[child]] += known.value is LOSS
            steps.advance()
    return winning


def _positions(game: Position) -> list[Position]:
    """From the start to the end."""
    return [*_positions(game.undo()), game] if game.moves else [game]


def _judge(game: Position, answers: list[Answer], winning: dict[int, int]) -> Review:
    moves = []
    for ply, move in enumerate(game.moves):
        before, after = answers[ply : ply + 2]
        value = after.value.opposite
        mistake: bool | None = before.value == WIN and value == LOSS
        if UNKNOWN in (before.value, value) and before.value != LOSS and value != WIN:
            mistake = None
        lesson = (before.move, after.move, winning.get(ply)) if mistake else (None, None, None)
        moves.append(ReviewedMove(ply + 1, PLAYERS[ply % 2], move, value, mistake, *lesson))
    last = answers[-1]
    return Review(str(game), last.legal_moves == 0, last.winner, tuple(moves), game)
