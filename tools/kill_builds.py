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

from pentodb.build.builder import build
from pentodb.game.bits import ply_of
from pentodb.game.board import Board
from pentodb.game.position import Position
from pentodb.solve import buffer as ledger
from pentodb.solve.kernel import engine_for
from pentodb.store.database import describe
from pentodb.store.record import Record
from pentodb.store.store import Knowledge

# One frontier that is listed and one that is streamed: they resume in different ways.
BUILDS = [(Board(4, 5), 2), (Board(3, 6), 3)]


def _build(path: Path, board: Board, ply: int) -> None:
    ledger.COMMIT_SECONDS = 0.005  # so that many kills land inside a commit
    with closing(Knowledge(path, board, book=False)) as knowledge:
        build(knowledge, Position(board), ply, workers=2)


def _run(path: Path, board: Board, ply: int, seconds: float | None) -> bool:
    """Says whether the build ended before it was killed."""
    process = multiprocessing.get_context("fork").Process(target=_build, args=(path, board, ply))
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    if process.exitcode not in (0, -9):
        raise click.ClickException(f"a build ended with status {process.exitcode}")
    return process.exitcode == 0


def _read(path: Path, board: Board) -> set[Record]:
    with closing(Knowledge(path, board, book=False)) as knowledge:
        entries = list(knowledge.database.scan()) if knowledge.database else []
    if problems := [entry.problem for entry in entries if entry.problem]:
        raise click.ClickException(f"the database is damaged: {problems[0]}")
    return {entry.record for entry in entries if entry.record}


@cache
def _is_lost(board: Board, state: int) -> bool:
    return engine_for(board).solve(state).move is None


def _check_value(board: Board, record: Record) -> None:
    move = record.move or 0
    if move & record.state or not _is_lost(board, record.state | move):
        raise click.ClickException(f"wrong record for {describe(board, record.state)}")


def _values(records: set[Record], ply: int) -> dict[int, bool]:
    return {record.state: record.move is None for record in records if ply_of(record.state) <= ply}


@click.command(help=__doc__)
@click.option("--rounds", default=200, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(rounds: int, seed: int) -> None:
    chance = random.Random(seed)
    kills = after_work = finished = 0
    with tempfile.TemporaryDirectory() as folder:
        paths = (Path(folder, str(number)) for number in itertools.count())
        unbroken = {}
        for board, ply in BUILDS:
            engine_for(board)
            path, started = next(paths), time.monotonic()
            _run(path, board, ply, None)
            unbroken[board] = time.monotonic() - started, _values(_read(path, board), ply)
        for board, ply in itertools.cycle(BUILDS):
            seconds, expected = unbroken[board]
            path = next(paths)
            before: set[Record] = set()
            for attempt in itertools.count():
                last = kills == rounds or attempt == 10
                ended = _run(path, board, ply, None if last else chance.uniform(0, seconds / 3))
                after = _read(path, board)
                if not before <= after:
                    raise click.ClickException(f"{len(before - after)} committed records are lost")
                for record in after - before:
                    _check_value(board, record)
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
