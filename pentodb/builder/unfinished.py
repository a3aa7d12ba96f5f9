"""Which builds a database is in the middle of, and how to finish them."""

import json
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from pentodb.builder.classes import counted_classes, most_held
from pentodb.results import Result
from pentodb.store.lmdb.database import NOTE
from pentodb.store.shards import finished_shards
from pentodb.store.store import Store


@dataclass(frozen=True)
class UnfinishedBuild(Result):
    """`command` finishes it. If some of its shards are finished, the others are listed as K/N."""

    ply: int
    table: bool
    missing_shards: list[str]
    command: str


def unfinished_builds(store: Store) -> list[UnfinishedBuild]:
    """Those that left a bookmark, those of which only shards have run, and tables with gaps."""
    if not (database := store.database):
        return []
    builds, begun, tables = [], set(), store.tables.totals()

    def add(
        start: int, ply: int, length: bool, table: bool, *flags: str, missing: Iterable[str] = ()
    ) -> None:
        words = [
            "pentodb",
            "build",
            "--ply",
            str(ply),
            *["--table"] * table,
            *["--length"] * length,
        ]
        words += ["--from", store.rules.describe(start)] if start else []
        command = shlex.join([*words, *flags, "--db", str(store.path)])
        builds.append(UnfinishedBuild(ply, table, list(missing), command))

    first = NOTE + b"building "
    for keys, values in database.entries(first, first + b"~"):
        for key, value in zip(keys, values, strict=True):
            start, ply, number, parts, length, book = json.loads(key.removeprefix(first))
            if parts == 1:
                begun.add((start, ply, length))
            elif _is_built(store, start, ply, length):
                continue
            flags = ["--shard", f"{number}/{parts}"] * (parts > 1) + ["--no-book"] * (not book)
            add(start, ply, length, json.loads(database.unseal(key, value))["table"], *flags)
    for (start, ply, length, parts), shards in groupby(
        sorted(finished_shards(store)), lambda s: s[:4]
    ):
        if (start, ply, length) not in begun and not _is_built(store, start, ply, length):
            lacking = set(range(1, parts + 1)) - {shard.number for shard in shards}
            table = ply in tables and not (start or length)
            add(start, ply, length, table, missing=(f"{k}/{parts}" for k in sorted(lacking)))
    latest = max((build.ply for build in builds if build.table), default=-1)
    for ply, totals in tables.items():
        is_whole = most_held([store.tables, store.shipped_tables], ply) == totals.positions
        if not is_whole and ply > latest:
            add(0, ply, False, True)
    return builds


def _is_built(store: Store, start: int, ply: int, length: bool) -> bool:
    """Whether the totals show that the ply and those before it are all known."""
    return not start and all(
        most_held(store.known.sources, each, length) == counted_classes(store, each)
        for each in range(ply + 1)
    )
