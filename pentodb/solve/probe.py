"""The last source of a strongly solved game: a short search, of which nothing is stored."""

from contextlib import closing

from pentodb.game.arrays.rules import array_rules
from pentodb.game.value import LOSS
from pentodb.jobs import open_runner
from pentodb.kernel.workspace import NETWORK_PLIES
from pentodb.records.arrays import LOST, Records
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
    probe(records := Records.of(rules, array_rules(rules).rows(states)), length, stop, workers)
    return as_known(records)


def probe_play(rules: Rules, state: int, known: Known, stop: Stop | None) -> list[int]:
    """Best play to the end of a game whose length is `known`."""
    line: list[int] = []
    move, is_lost = known.move, known.value is LOSS
    while moves := rules.legal(state):
        left = known.most - len(line)
        if not move and (left > 2 or not is_lost):  # else every defence is as long
            asked = Records.of(rules, array_rules(rules).rows([state]))
            if is_lost:
                # Asked whether the game ends two plies sooner, the search names a move that lasts.
                asked.value, asked.least, asked.most = LOST, left - 2, left
            probe(asked, True, stop)
            move = asked.at().move
        line.append(move or moves[0])
        state, move, is_lost = state | line[-1], None, not is_lost
    return line


def as_known(records: Records) -> list[Known]:
    """What a search has found."""
    return [
        Known(value, None if value is LOSS else move, "search", least, most)
        for _, value, move, _, _, least, most in records
    ]
