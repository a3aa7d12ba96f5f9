"""Where a game was won and lost."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from pentodb.errors import InputError
from pentodb.game.bits import ply_of
from pentodb.game.move import Move
from pentodb.game.value import DRAW, LOSS, UNKNOWN, WIN, Value
from pentodb.play.analyze import prove_counting
from pentodb.render.svg import Panel, panels_svg
from pentodb.results import Result
from pentodb.rules import Position
from pentodb.solve.kernel import kernel_for
from pentodb.solve.lookup import NOTHING, child_values, find, make_answer, move_value
from pentodb.solve.solver import Solver
from pentodb.solve.time_limit import briefly, within
from pentodb.store.sources import Known, value_of

# With more cells, valuing every move of the first two plies takes from minutes to hours.
_SMALL_BOARD = 42
_FIRST_QUICK_PLY = 2


@dataclass(frozen=True)
class ReviewedMove(Result):
    """`value` is what the move achieves for `player`, and `best_value` what the best one would.

    A move that achieves less is a `mistake`. Then `better` would have kept the win or the draw,
    `punishment` is the best reply, and `winning_moves` counts the moves that would have won, unless
    that would take a long search.
    A win that is proved slower than it need be is no mistake, but has a `quicker` move.
    `plies_left` and `best_plies_left` count the plies with this move or the best, and include it.
    """

    number: int
    player: str
    move: Move
    value: Value
    mistake: bool | None
    better: Move | None
    punishment: Move | None = None
    winning_moves: int | None = None
    best_value: Value = UNKNOWN
    quicker: Move | None = None
    plies_left: int | None = None
    best_plies_left: int | None = None


@dataclass(frozen=True)
class Review(Result):
    """`winner` has won if the game is `finished`, and otherwise wins from here with best play.

    `value` is the last position's. It tells a draw from a result that is not known.
    """

    position: str
    finished: bool
    winner: str | None
    moves: tuple[ReviewedMove, ...]
    value: Value
    _position: Position = field(repr=False, compare=False)

    def to_svg(self) -> str:
        """The game with its moves numbered, then each mistake's position with a better move."""
        positions = _positions(self._position)
        labels = {m.move: f"{m.number}{'?' if m.mistake else ''}" for m in self.moves}
        panels = [Panel(self._position, None, self._caption(), labels)]
        for reviewed in self.moves:
            if reviewed.mistake:
                before = positions[reviewed.number - 1]
                caption = f"Move {reviewed.number}: {reviewed.better} {reviewed.best_value}s"
                panels.append(Panel(before, reviewed.better, caption, labels))
        return panels_svg(panels)

    _repr_svg_ = to_svg

    def _caption(self) -> str:
        if self.winner:
            return f"The {self.winner} player {'won' if self.finished else 'wins with best play'}"
        if self.value is DRAW:
            return "A draw" if self.finished else "A draw with best play"
        return "The result is unknown"


def review(
    solver: Solver,
    game: Position,
    report: Callable[[Review], None] | None,
    seconds: float | None = None,
) -> Review:
    """Solves each position of the game. `report` gets the review so far before each search.

    `seconds` limit the search for values. Lengths get only a brief search, unless `solver.length`.
    """
    work, plain = _Reviewing(solver, game, report), replace(solver, length=False)
    with within(plain, seconds) as limited:
        unknown = work.without_values(every=seconds is None)
        _prove(limited, "Positions solved", [[state] for state in unknown], work.report)
    with within(solver, seconds) if solver.length else briefly(solver) as limited:
        groups = [[state] for state in work.without_lengths()]
        _prove(replace(limited, length=True), "Lengths found", groups, work.report)
    with within(plain, None) if seconds is None else briefly(plain) as limited:
        work.find_moves(limited)
        _prove(limited, "Moves valued", work.alternatives(), work.report)
    return work.so_far(counted=True)


def review_many(solver: Solver, games: Sequence[Position], seconds: float | None) -> list[Review]:
    """Solves the positions of all the games side by side, a ply at a time.

    To be quick, it counts no winning moves, and proves lengths only if the solver asks for them.
    """
    works, plain = [_Reviewing(solver, game, None) for game in games], replace(solver, length=False)
    with within(plain, seconds) as limited:
        unknown = (state for work in works for state in work.without_values(seconds is None))
        _prove(limited, "Positions solved", _by_ply(unknown))
        for work in works:
            work.find_moves(limited)
    if solver.length:
        with within(solver, seconds) as limited:
            unknown = (state for work in works for state in work.without_lengths())
            _prove(limited, "Lengths found", _by_ply(unknown))
    return [work.so_far() for work in works]


def _by_ply(states: Iterable[int]) -> list[list[int]]:
    return [list(group) for _, group in groupby(sorted(dict.fromkeys(states), key=ply_of), ply_of)]


def _prove(
    solver: Solver,
    doing: str,
    groups: list[list[int]],
    before_each: Callable[[], object] = lambda: None,
) -> None:
    """The last group first: late positions are cheap, and often settle earlier ones."""
    done, total = 0, sum(map(len, groups))
    for states in filter(None, reversed(groups)):
        before_each()
        done += len(list(prove_counting(solver, states, doing, done, total)))


class _Reviewing:
    """One game: what is still to be searched, and the review from what is known."""

    def __init__(
        self, solver: Solver, game: Position, report: Callable[[Review], None] | None
    ) -> None:
        if not game.in_order:
            raise InputError("a review needs the moves in order, which a drawn board does not show")
        self._found_moves: dict[int, int | None] = {}  # by state, where none is stored
        self._store, self._rules, self._game = solver.store, game.rules, game
        self._positions, self._report = _positions(game), report
        self._store.refresh()

    def report(self) -> None:
        if self._report:
            self._report(self.so_far())

    def without_values(self, every: bool) -> list[int]:
        """A position too large to search is an error if `every` one is wanted, else left out."""
        unknown = [at.state for at in self._positions if not find(self._store, at.state)]
        while unknown:
            try:
                kernel_for(self._rules).rank(unknown[0])
                break
            except InputError as error:  # too many moves: say so before searching for hours
                if every:
                    raise InputError(
                        f"the first moves are too far from the end to review ({error}); "
                        "a time limit reviews as many of the last ones as it can"
                    ) from None
                del unknown[0]
        return unknown

    def without_lengths(self) -> list[int]:
        """Of the positions before and after each winning move."""
        wins = [move.number for move in self.so_far().moves if move.value is WIN]
        around = (at.state for at in self._positions if at.ply in wins or at.ply + 1 in wins)
        return [state for state in around if self._known(state).plies_left is None]

    def find_moves(self, solver: Solver) -> None:
        """Searches for the better move and the punishment of each mistake, if none is stored."""
        for reviewed in reversed(self.so_far().moves):
            if reviewed.mistake:
                for at in self._positions[reviewed.number - 1 : reviewed.number + 1]:
                    known = solver.with_move(at.state, self._known(at.state))
                    self._found_moves[at.state] = known.move

    def alternatives(self) -> list[list[int]]:
        """For each win that was thrown away, the positions after the moves of unknown value."""
        is_small = self._rules.size - len(self._rules.blocked) <= _SMALL_BOARD
        return [
            [at.state | move for move, value in self._children(at).items() if value is UNKNOWN]
            for at, move in zip(self._positions, self.so_far().moves, strict=False)
            if move.mistake and move.best_value is WIN and (is_small or at.ply >= _FIRST_QUICK_PLY)
        ]

    def _known(self, state: int) -> Known:
        known = find(self._store, state) or NOTHING
        return known if known.move else known._replace(move=self._found_moves.get(state))

    def _children(self, position: Position) -> dict[int, Value]:
        own = find(self._store, position.state)
        return child_values(
            self._rules, position.state, own, lambda child: value_of(find(self._store, child))
        )

    def so_far(self, counted: bool = False) -> Review:
        game = self._game
        moves = tuple(self._judge(number, counted) for number in range(1, game.ply + 1))
        last = make_answer(game, self._known(game.state))
        return Review(str(game), not last.legal_moves, last.winner, moves, last.value, game)

    def _judge(self, number: int, counted: bool) -> ReviewedMove:
        at, move = self._positions[number - 1], self._game.moves[number - 1]
        before, after = self._known(at.state), self._known(at.state | move.state)
        played = move_value(self._rules, at.state, move.state, after)
        best, reply = (self._rules.move_of(k.move) if k.move else None for k in (before, after))
        mistake: bool | None = before.value is not LOSS and played.value not in (WIN, before.value)
        if UNKNOWN in (before.value, played.value) and before.value is not LOSS:
            mistake = False if played.value is WIN else None
        winning = None
        if counted and mistake and before.value is WIN:
            values = list(self._children(at).values())
            winning = None if UNKNOWN in values else values.count(LOSS)
        return ReviewedMove(
            number=number,
            player=at.to_move,
            move=move,
            value=played.value,
            mistake=mistake,
            better=best if mistake else None,
            punishment=reply if mistake else None,
            winning_moves=winning,
            best_value=WIN if played.value is WIN else before.value,
            quicker=best if played.value is WIN and before.most <= after.least else None,
            plies_left=played.plies_left,
            best_plies_left=before.plies_left,
        )


def _positions(game: Position) -> list[Position]:
    """The position before each move, and after the last."""
    return [*_positions(game.undo()), game] if game.moves else [game]
