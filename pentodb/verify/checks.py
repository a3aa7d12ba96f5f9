"""The two levels that need no search: each record alone, and each against its neighbours."""

from collections.abc import Iterable

from pentodb.game.value import LOSS
from pentodb.store.record import Record
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.report import LOGIC, RECORDS
from pentodb.verify.solver.rules import OwnRules, ply
from pentodb.verify.sources import Item, Unreadable


def check_records(rules: OwnRules, items: Iterable[Item], findings: Findings) -> list[Record]:
    """Returns the sound records."""
    sound = []
    for item in items:
        if isinstance(item, Unreadable):
            findings.add_unreadable(item)
        elif next(rules.games(item.state), None) is None:
            findings.add(RECORDS, item.state, "no game reaches this position")
        elif rules.canonical(item.state) != item.state:
            findings.add(RECORDS, item.state, "it is not stored in its canonical orientation")
        else:
            sound.append(item)
    return sound


def check_logic(
    rules: OwnRules, evidence: Evidence, records: Iterable[Record], findings: Findings
) -> list[Record]:
    """Returns the records that can be put to the proof: all but wins with an illegal move."""
    playable = []
    wins: list[tuple[int, int, int]] = []
    losses: list[tuple[int, int]] = []
    for record in records:
        state, move = record.state, record.move or 0
        in_book = evidence.in_book(state)
        if isinstance(in_book, Record) and in_book.value is not record.value:
            findings.add(LOGIC, state, "the database and the book give it different values")
        if record.value is LOSS:
            losses += _steps_through(rules, state)
        elif rules.is_legal(state, move):
            wins.append((state, move, rules.canonical(state | move)))
        else:
            findings.add(LOGIC, state, f"its winning move {findings.name_move(move)} is not legal")
            continue
        playable.append(record)

    found = evidence.find({child for *_, child in wins}.union(*losses))
    is_lost = {s: item.value is LOSS for s, item in found.items() if isinstance(item, Record)}
    for state, move, child in wins:
        if is_lost.get(child) is False:
            problem = f"its winning move {findings.name_move(move)} leads to a stored win"
            findings.add(LOGIC, state, f"{problem}, {findings.name(child)}", child)
    for parent, child in losses:
        if is_lost.get(parent) and is_lost.get(child):
            problem = f"it is stored as a loss, but so is its child {findings.name(child)}"
            findings.add(LOGIC, parent, problem, child)
    return playable


def _steps_through(rules: OwnRules, state: int) -> list[tuple[int, int]]:
    """Pairs of parent and child, of which at most one can be lost.

    A position has few parents and many children, so each pair is looked at from the child. Only
    the book's records are not looked at with the database's, and they are children of ply 0 or 1.
    """
    last_moves = {move for game in rules.games(state) for move in game}
    steps = [(rules.canonical(state ^ move), state) for move in sorted(last_moves)]
    if ply(state) < 2:
        steps += [(state, child) for child in rules.children(state)]
    return steps
