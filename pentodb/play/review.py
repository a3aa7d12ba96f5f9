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
from pentodb.solve.answers import make_answer
from pentodb.solve.kernel import kernel_for
from pentodb.solve.lookup import NOTHING, child_values, find
from pentodb.solve.solver import Solver
from pentodb.solve.time_limit import briefly, within
from pentodb.store.sources import Known, known_from
from pentodb.store.store import Store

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
    work = _Reviewing(solver.store, [game], report)
    plain = replace(solver, length=False)
    with within(plain, seconds) as limited:
        work.find_values(limited, every=seconds is None)
    with within(solver, seconds) if solver.length else briefly(solver) as limited:
        work.find_lengths(limited)
    with within(plain, None) if seconds is None else briefly(plain) as limited:
        work.find_moves(limited)
        work.value_alternatives(limited)
    return work.review(game, counted=True)


def review_many(solver: Solver, games: Sequence[Position], seconds: float | None) -> list[Review]:
    """Solves the positions of all the games side by side, a ply at a time.

    To be quick, it counts no winning moves, and proves lengths only if the solver asks for them.
    """
    work = _Reviewing(solver.store, games)
    with within(replace(solver, length=False), seconds) as limited:
        work.find_values(limited, every=seconds is None)
        work.find_moves(limited)
    if solver.length:
        with within(solver, seconds) as limited:
            work.find_lengths(limited)
    return list(map(work.review, games))


class _Reviewing:
    """The searches that some games need. At any time, `review` judges by what is known so far."""

    def __init__(
        self,
        store: Store,
        games: Sequence[Position],
        report: Callable[[Review], None] | None = None,
    ) -> None:
        if not all(game.in_order for game in games):
            raise InputError("a review needs the moves in order, which a drawn board does not show")
        self._store, self._rules, self._games, self._report = store, store.rules, games, report
        self._found: dict[int, Known] = {}  # a probe or a search for a move stores nothing
        store.refresh()

    def find_values(self, solver: Solver, every: bool) -> None:
        """A position too large to search is an error if `every` one is wanted, else left out."""
        unknown = []
        for game in self._games:
            states = [at.state for at in _positions(game) if not find(self._store, at.state)]
            while states and not self._can_search(states[0], every):
                del states[0]
            unknown += states
        self._prove(solver, "Positions solved", unknown)

    def _can_search(self, state: int, must: bool) -> bool:
        try:
            kernel_for(self._rules).rank(state)
        except InputError as error:  # too many moves: say so before searching for hours
            if must:
                raise InputError(
                    f"the first moves are too far from the end to review ({error}); "
                    "a time limit reviews as many of the last ones as it can"
                ) from None
            return False
        return True

    def find_lengths(self, solver: Solver) -> None:
        """Of the positions before and after each winning move."""
        wins = ((at.state, judged.move) for at, judged in self._moves() if judged.value is WIN)
        around = (state for before, move in wins for state in (before, before | move.state))
        unknown = [state for state in around if self._known(state).plies_left is None]
        self._prove(replace(solver, length=True), "Lengths found", unknown)

    def find_moves(self, solver: Solver) -> None:
        """Searches for the better move and the punishment of each mistake, if none is stored."""
        for at, judged in reversed(self._moves()):
            if judged.mistake:
                for state in at.state, at.state | judged.move.state:
                    self._found[state] = solver.with_move(state, self._known(state))

    def value_alternatives(self, solver: Solver) -> None:
        """Wherever a win was thrown away, values the other moves, so as to count the wins."""
        is_small = self._rules.size - len(self._rules.blocked) <= _SMALL_BOARD
        unknown = [
            at.state | move
            for at, judged in self._moves()
            if judged.mistake and judged.best_value is WIN
            if is_small or at.ply >= _FIRST_QUICK_PLY
            for move, value in self._children(at.state).items()
            if value is UNKNOWN
        ]
        self._prove(solver, "Moves valued", unknown)

    def _prove(self, solver: Solver, doing: str, states: Iterable[int]) -> None:
        """The last ply first: late positions are cheap, and often settle earlier ones."""
        done, ordered = 0, sorted(dict.fromkeys(states), key=ply_of, reverse=True)
        for _, at_ply in groupby(ordered, ply_of):
            group = list(at_ply)
            if self._report:
                self._report(self.review(self._games[0]))
            self._found.update(prove_counting(solver, group, doing, done, len(ordered)))
            done += len(group)

    def _known(self, state: int) -> Known:
        stored, own = find(self._store, state), self._found.get(state)
        if stored and own:
            return self._store.known.joined(state, stored, own)
        return stored or own or NOTHING

    def _children(self, state: int) -> dict[int, Value]:
        return child_values(
            self._rules, state, self._known(state), lambda child: self._known(child).value
        )

    def _moves(self) -> list[tuple[Position, ReviewedMove]]:
        """Each move of each game as it is judged so far, with the position before it."""
        return [
            pair
            for game in self._games
            for pair in zip(_positions(game), self.review(game).moves, strict=False)
        ]

    def review(self, game: Position, counted: bool = False) -> Review:
        steps = zip(_positions(game), game.moves, strict=False)
        moves = tuple(self._judge(at, move, counted) for at, move in steps)
        last = make_answer(game, self._known(game.state))
        return Review(str(game), not last.legal_moves, last.winner, moves, last.value, game)

    def _judge(self, at: Position, move: Move, counted: bool) -> ReviewedMove:
        before, after = self._known(at.state), self._known(at.state | move.state)
        played = known_from(score := -after.score(1))
        best, reply = (self._rules.move_of(k.move) if k.move else None for k in (before, after))
        if played.value is WIN or before.value is LOSS:
            mistake = False
        elif UNKNOWN in (played.value, before.value):
            mistake = None
        else:
            mistake = played.value is not before.value
        winning = None
        if counted and mistake and before.value is WIN:
            values = list(self._children(at.state).values())
            winning = None if UNKNOWN in values else values.count(LOSS)
        return ReviewedMove(
            number=at.ply + 1,
            player=at.to_move,
            move=move,
            value=played.value,
            mistake=mistake,
            better=best if mistake else None,
            punishment=reply if mistake else None,
            winning_moves=winning,
            best_value=WIN if played.value is WIN else before.value,
            quicker=best if played.value is WIN and score.high < before.score(0).low else None,
            plies_left=played.plies_left,
            best_plies_left=before.plies_left,
        )


def _positions(game: Position) -> list[Position]:
    """The position before each move, and after the last."""
    return [*_positions(game.undo()), game] if game.moves else [game]
