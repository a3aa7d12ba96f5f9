"""The last source of a strongly solved game: a short search, of which nothing is stored."""

from contextlib import closing

from pentodb.game.arrays.rules import array_rules
from pentodb.game.move import Move
from pentodb.game.value import LOSS
from pentodb.jobs import open_runner
from pentodb.kernel.workspace import NETWORK_PLIES
from pentodb.records.arrays import Records
from pentodb.rules import Rules
from pentodb.solve.kernel import EXACTLY, SearchBatch, kernel_for, search
from pentodb.stop import Stop
from pentodb.store.sources import Known

_ROWS_A_CALL = 512  # Ctrl-C takes effect between two calls


def probe(records: Records, length: bool, stop: Stop | None, workers: int | None = 1) -> None:
    """Values the records in place. With one worker, or few records, it stays in this thread."""
    within = EXACTLY if length else None
    parts = list(records.chunks(_ROWS_A_CALL // 8 if length else _ROWS_A_CALL))
    check = stop.check if stop else lambda: None
    if workers == 1 or len(parts) == 1:
        kernel = kernel_for(records.rules, networks=bool(records.ply.min() in NETWORK_PLIES))
        for part in parts:
            check()
            kernel.answer(part, stop, within)
        return
    kernel_for(records.rules).prepare(length)
    batches = (SearchBatch(part, within, None, number) for number, part in enumerate(parts))
    with (
        open_runner(workers) as runner,
        closing(runner.run(search, batches, check)) as results,
    ):
        for done in results:
            parts[done.tag][:] = done.records


def probe_states(
    rules: Rules, states: list[int], length: bool, stop: Stop | None, workers: int | None = 1
) -> list[Known]:
    """The states may have any orientation. Their games must not be over."""
    return as_known(_probed(rules, states, length, stop, workers))


def probe_line(rules: Rules, state: int, first: int | None, stop: Stop | None) -> tuple[Move, ...]:
    """Best play to the end of a game that is not drawn. It begins with `first`, if there is one."""
    line = []
    while moves := rules.legal(state):
        # A loss is left with its longest defence, unless any move will do.
        line.append(first or _probed(rules, [state], True, stop).at().move or moves[0])
        state, first = state | line[-1], None
    return tuple(map(rules.move_of, line))


def as_known(records: Records) -> list[Known]:
    """What a search has found."""
    return [
        Known(value, None if value is LOSS else move, "search", least, most)
        for _, value, move, _, _, least, most in records
    ]


def _probed(
    rules: Rules, states: list[int], length: bool, stop: Stop | None, workers: int | None = 1
) -> Records:
    probe(records := Records.of(rules, array_rules(rules).rows(states)), length, stop, workers)
    return records
