"""The drafted game: players pick the pieces in turn, and then each places only their own."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

from pentodb.errors import InputError
from pentodb.game.move import Move
from pentodb.game.value import CODES, DRAWN, LOST, UNKNOWN, VALUES, WON, Value
from pentodb.results import Result
from pentodb.rules import PLAYERS, Rules
from pentodb.solve.answers import Answer
from pentodb.solve.lookup import Lookup
from pentodb.solve.solver import Solver

MOST_PIECES = 14

Hand = frozenset[str]


@dataclass(frozen=True)
class Split(Result):
    """Two hands, as for `--hands`. `value` and `move` are for the player who places first."""

    first: str
    second: str
    value: Value
    move: Move | None
    source: str | None


@dataclass(frozen=True)
class Picking(Result):
    """The `value` for the first picker, who places "first" or "second", and his best `picks`."""

    picker_places: str
    value: Value
    picks: tuple[str, ...]


def draft(solver: Solver) -> Iterator[Split | Picking]:
    rules = solver.store.rules
    if rules.hands:
        raise InputError("a draft tries every pair of hands, so its rules must name none")
    if len(rules.pieces) % 2 or len(rules.pieces) > MOST_PIECES:
        raise InputError(
            f"a draft needs an even number of pieces, up to {MOST_PIECES}, not {len(rules.pieces)}"
        )
    return _draft(solver, [piece.name for piece in rules.pieces])


def _draft(solver: Solver, names: list[str]) -> Iterator[Split | Picking]:
    hands = list(combinations(names, len(names) // 2))
    values: dict[Hand, Value] = {}
    for hand in hands:
        if solver.stop:
            solver.stop.check()
        rules = Rules(**solver.store.rules.arguments, hands=hand)
        first, others = rules.arguments["hands"], [name for name in names if name not in hand]
        answer = _solve_split(solver, rules, (len(values), len(hands)))
        values[frozenset(hand)] = answer.value
        second = ("," if any(len(name) > 1 for name in others) else "").join(others)
        yield Split(first, second, answer.value, answer.move, answer.source)
    everything = frozenset(names)
    yield pick(names, values, PLAYERS[0])
    yield pick(names, {everything - hand: v.opposite for hand, v in values.items()}, PLAYERS[1])


def _solve_split(solver: Solver, rules: Rules, progress: tuple[int, int]) -> Answer:
    def report(*_: object) -> None:
        if solver.progress:
            solver.progress("Splits", *progress)

    with closing(solver.store.of_split(rules)) as store:
        if (answer := Lookup(store).answer(rules.start)).value is not UNKNOWN:
            return answer
        if solver.store.database is None:
            solver.store.create()
        report()
        return replace(solver, store=store, progress=report).solve(rules.start)


def pick(names: Sequence[str], values: Mapping[Hand, Value], picker_places: str) -> Picking:
    """`values` are for the first picker, by the hand that he ends with."""
    bits = [1 << number for number in range(len(names))]
    bit_of = dict(zip(names, bits, strict=True))
    ends = {sum(map(bit_of.__getitem__, hand)): CODES[v] for hand, v in values.items()}

    @cache
    def gets(goal: int, mine: int, theirs: int) -> bool:
        """Whether he can make sure of that value, or a better one."""
        if mine in ends:
            return ends[mine] >= goal
        left = (bit for bit in bits if not bit & (mine | theirs))
        if mine.bit_count() == theirs.bit_count():
            return any(gets(goal, mine | bit, theirs) for bit in left)
        return all(gets(goal, mine, theirs | bit) for bit in left)

    for goal in WON, DRAWN, LOST:
        if picks := tuple(name for name, bit in bit_of.items() if gets(goal, bit, 0)):
            break
    return Picking(picker_places, VALUES[goal], picks)
