"""Checks what a build is asked to do, and starts it."""

from pentodb.builder.classes import count_classes
from pentodb.builder.order import Order
from pentodb.builder.run import BuildReport, Run
from pentodb.errors import InputError
from pentodb.jobs import open_runner
from pentodb.progress import Progress
from pentodb.rules import Position
from pentodb.solve.kernel import kernel_for
from pentodb.stop import Deadline
from pentodb.store.shards import MOST_SHARDS
from pentodb.store.store import Store
from pentodb.tables.numbering import TooLarge, numbering
from pentodb.whole_numbers import whole_number


def build(
    store: Store,
    start: Position,
    ply: int,
    *,
    workers: int | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    length: bool = False,
    table: bool = False,
    shard: tuple[int, int] | None = None,
    retrograde: bool = True,
) -> BuildReport:
    deadline = Deadline(time_limit)
    _check(order := Order(start, ply, _read_shard(shard), length, table, retrograde))
    with open_runner(workers, scheduler) as runner:
        run = Run(store, order, runner, progress)
        # All compiling comes before the clock starts.
        store.prepare()
        run.buffer.find(run.buffer.arrays.rows([start.state]))
        numbering(start.rules, 0)
        if scheduler is None:
            kernel_for(start.rules).prepare(length)
        return run.until(deadline)


def _read_shard(shard: tuple[int, int] | None) -> tuple[int, int]:
    try:
        number, parts = (1, 1) if shard is None else shard
    except (TypeError, ValueError):
        raise InputError(f"a shard is two numbers, such as (1, 4), not {shard!r:.40}") from None
    parts = whole_number(parts, "the number of shards", 1, MOST_SHARDS)
    return whole_number(number, "the shard", 1, parts), parts


def _check(order: Order) -> None:
    rules = order.start.rules
    most = rules.longest_game - order.start.ply
    if not 0 <= order.depth <= most:
        raise InputError(
            f"the ply must be from 0 to {most}, not {order.depth}: "
            f"no game from {order.start} lasts longer under these rules"
        )
    if not order.table:
        return
    if order.length:
        raise InputError("a table holds no lengths; give --table or --length, not both")
    if order.start.ply:
        raise InputError("a table is for a whole ply, so it cannot go with --from; try --shard")
    try:
        numbering(rules, order.ply)
    except TooLarge as error:
        if not (classes := count_classes(rules, order.ply)):
            raise
        raise InputError(f"{error}, and about {classes:,} positions up to symmetry") from None
