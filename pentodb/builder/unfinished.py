"""Which builds a database is in the middle of, and how to finish them."""

import json
import shlex
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from pentodb.builder.classes import most_held
from pentodb.results import Result
from pentodb.store.lmdb.database import NOTE
from pentodb.store.store import Store
from pentodb.tables.numbering import numbering

_PROBES = 512
_MOST_SHARDS = 1024


@dataclass(frozen=True)
class UnfinishedBuild(Result):
    """`command` finishes it. If just whole shards are missing, `missing_shards` has each as K/N."""

    ply: int
    table: bool
    missing_shards: list[str]
    command: str


def unfinished_builds(store: Store) -> list[UnfinishedBuild]:
    """Those that left a bookmark, and tables that lack values, as after a merge of some shards."""
    if not (database := store.database):
        return []
    builds, first = [], NOTE + b"building "

    def add(ply: int, table: bool, flags: list[str], missing: list[str]) -> None:
        words = ["pentodb", "build", "--ply", str(ply), *["--table"] * table, *flags]
        command = shlex.join([*words, "--db", str(store.path)])
        builds.append(UnfinishedBuild(ply, table, missing, command))

    for keys, values in database.entries(first, first + b"~"):
        for key, value in zip(keys, values, strict=True):
            start, ply, number, parts, length, book = json.loads(key.removeprefix(first))
            flags = ["--from", store.rules.describe(start)] * bool(start)
            flags += ["--shard", f"{number}/{parts}"] * (parts > 1)
            flags += ["--length"] * length + ["--no-book"] * (not book)
            add(ply, json.loads(database.unseal(key, value))["table"], flags, [])
    stopped = max((build.ply for build in builds if build.table), default=-1)
    for ply, totals in store.tables.totals().items():
        is_whole = most_held([store.tables, store.shipped_tables], ply) == totals.positions
        if not is_whole and ply > stopped:
            add(ply, True, [], _missing_shards(store, ply))
    return builds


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
