"""Which builds a database is in the middle of, and how to finish them."""

import json
import shlex
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

import numpy as np

from pentodb.builder.classes import counted_classes, most_held
from pentodb.results import Result
from pentodb.store.lmdb.database import NOTE
from pentodb.store.shards import finished_shards
from pentodb.store.store import Store
from pentodb.tables.numbering import numbering

_PROBES = 512
_MOST_SHARDS = 1024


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
            add(0, ply, False, True, missing=_missing_shards(store, ply))
    return builds


def _is_built(store: Store, start: int, ply: int, length: bool) -> bool:
    """Whether the totals show that the ply and those before it are all known."""
    return not start and all(
        most_held(store.known.sources, each, length) == counted_classes(store, each)
        for each in range(ply + 1)
    )


def _missing_shards(store: Store, ply: int) -> list[str]:
    """A table does not say how it was cut up. So this finds where finished pages meet unfinished
    ones, and takes the fewest shards that have their ends there."""
    numbers = numbering(store.rules, ply)

    @cache
    def is_open(page: int) -> bool:
        states, is_used = numbers.listing(*numbers.pages[page : page + 2])
        return not store.find(states[is_used]).is_known.all()

    def edge(one: int, other: int) -> int:
        return bisect_left(range(other), True, one, key=lambda page: is_open(page) != is_open(one))

    probes = np.unique(np.linspace(0, len(numbers.pages) - 2, _PROBES, dtype=int)).tolist()
    edges = [edge(one, other) for one, other in pairwise(probes) if is_open(one) != is_open(other)]
    for parts in range(2, _MOST_SHARDS + 1) if edges else ():
        nearest = (round(numbers.pages[page] * parts / numbers.size) for page in edges)
        if all(numbers.part(k, parts)[1] == page for k, page in zip(nearest, edges, strict=True)):
            shards = {k: numbers.part(k, parts) for k in range(1, parts + 1)}
            return [
                f"{k}/{parts}" for k, (page, end) in shards.items() if page < end and is_open(page)
            ]
    return []
