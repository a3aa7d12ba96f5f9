"""Lookups in arrays against bare LMDB, what the guard costs, and the bytes of a record."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import lmdb

from pentodb import UNKNOWN, Pentodb
from pentodb.game.arrays.batches import Batch, rows_of
from pentodb.game.arrays.rules import array_rules
from pentodb.store.lmdb.array_codec import array_codec, as_bytes
from tools.benchmarks.sampling import RULES, fill_with_proofs

QUERIES = 100_000


def run(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        batch = fill_with_proofs(path := Path(name), 50_000 if quick else 1_000_000)
        bare = _bare_rate(path, batch)
        print(f"bare LMDB, the keys made beforehand: {bare:,.0f} lookups a CPU second")
        with Pentodb(path, book=False) as db:
            stats = db.stats()
            print(f"{stats.positions:,} records: {stats.bytes / stats.positions:.0f} bytes each")
            # The guard checks each page once, so only the first pass pays for that.
            for title in ("first pass", "second pass"):
                rate = _rate(len(batch), lambda: db.values(batch))
                print(f"values, {title}: {rate:,.0f}, or {rate / bare:.2f} of bare LMDB")
            if (db.values(batch) == UNKNOWN).any():
                raise SystemExit("a stored position was not found")
        texts = list(map(str, RULES.unpack(batch[:QUERIES])))
        with Pentodb(path, book=False) as db:
            for title in ("first pass", "second pass"):
                rate = _rate(len(texts), lambda: list(map(db.query, texts)))
                print(f"query from text, {title}: {rate:,.0f}")


def _rate(count: int, work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return count / (time.process_time() - start)


def _bare_rate(path: Path, batch: Batch) -> float:
    array_rules(RULES).canonicalize(rows := rows_of(batch, RULES))
    keys = as_bytes(array_codec(RULES).keys(rows))
    with lmdb.open(str(path), readonly=True) as bare, bare.begin() as transaction:
        return max(_rate(len(keys), lambda: list(map(transaction.get, keys))) for _ in range(2))
