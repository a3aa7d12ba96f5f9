"""Kills builds with SIGKILL at random moments, and checks the database after each death.

    python -m tools.kill_builds --rounds 200

Each round goes on with the database that the last one left; a finished database is compared
with an unbroken build and replaced by an empty one. Needs fork, so not for Windows.
"""

import itertools
import multiprocessing
import random
import tempfile
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import click

from pentodb import Value
from pentodb.builder.builder import build
from pentodb.builder.sinks import Sink
from pentodb.game.bits import ply_of
from pentodb.records.record import Record
from pentodb.rules import Rules
from pentodb.solve import buffer
from pentodb.solve.kernel import kernel_for
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.store import Store
from tools.records import search

# A ply of one span, and one of many, through which the bookmark moves.
BUILDS = [(Rules("5x6"), 2), (Rules("4x6"), 3)]


def _build(path: Path, rules: Rules, ply: int) -> None:
    buffer.COMMIT_SECONDS = 0.005  # so that many kills land inside a commit
    Sink.longest_span = 500 if ply > 2 else Sink.longest_span
    with closing(Store(path, rules, book=False)) as store:
        build(store, rules.start, ply, workers=2)


def _run(path: Path, rules: Rules, ply: int, seconds: float | None) -> bool:
    """Says whether the build ended before it was killed."""
    process = multiprocessing.get_context("fork").Process(target=_build, args=(path, rules, ply))
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    if process.exitcode not in (0, -9):
        raise click.ClickException(f"a build ended with status {process.exitcode}")
    return process.exitcode == 0


def _read(path: Path, rules: Rules) -> set[Record]:
    with closing(Store(path, rules, book=False)) as store:
        parts = list(Bulk(store.database).scan()) if store.database else []
    if problems := [problem for _, found in parts for problem in found]:
        raise click.ClickException(f"the database is damaged: {problems[0].problem}")
    return {record for part, _ in parts for record in part}


@cache
def _is_lost(rules: Rules, state: int) -> bool:
    return search(kernel_for(rules), state).value is Value.LOSS


def _check_value(rules: Rules, record: Record) -> None:
    move = record.move or 0
    if move & record.state or not _is_lost(rules, record.state | move):
        raise click.ClickException(f"wrong record for {rules.describe(record.state)}")


def _values(records: set[Record], ply: int) -> dict[int, Value]:
    return {record.state: record.value for record in records if ply_of(record.state) <= ply}


@click.command(help=__doc__)
@click.option("--rounds", default=200, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(rounds: int, seed: int) -> None:
    chance = random.Random(seed)
    kills = after_work = finished = 0
    with tempfile.TemporaryDirectory() as folder:
        paths = (Path(folder, str(number)) for number in itertools.count())
        _run(next(paths), *BUILDS[0], None)  # compiles

        @cache
        def unbroken(rules: Rules, ply: int) -> tuple[float, dict[int, Value]]:
            path, started = next(paths), time.monotonic()
            _run(path, rules, ply, None)
            return time.monotonic() - started, _values(_read(path, rules), ply)

        for rules, ply in itertools.cycle(BUILDS):
            seconds, expected = unbroken(rules, ply)
            path = next(paths)
            before: set[Record] = set()
            for attempt in itertools.count():
                last = kills == rounds or attempt == 10
                ended = _run(path, rules, ply, None if last else chance.uniform(0, seconds / 3))
                after = _read(path, rules)
                if not before <= after:
                    raise click.ClickException(f"{len(before - after)} committed records are lost")
                for record in after - before:
                    _check_value(rules, record)
                if ended:
                    break
                kills += 1
                after_work += after != before
                before = after
            if _values(after, ply) != expected:
                raise click.ClickException("a resumed build differs from an unbroken one")
            finished += 1
            if kills == rounds:
                break
    click.echo(
        f"{kills} kills, {after_work} of them after new commits: nothing lost, no wrong value. "
        f"Builds resumed to the end, each equal to an unbroken one: {finished}."
    )


if __name__ == "__main__":
    main()
