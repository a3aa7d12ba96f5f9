"""Writing a book, which carries the digest of the same positions' export."""

import json
from pathlib import Path

import numpy as np
from xxhash import xxh3_128_digest

from pentodb.exchange.export_text import digest_of
from pentodb.files import replacing
from pentodb.records.arrays import Records
from pentodb.records.counting import count
from pentodb.records.tally import Tally
from pentodb.rules import Rules
from pentodb.store.lmdb.folder import identity
from pentodb.store.shipped.book import FORMAT, LAST_PLY, ROW, Book, rows_of


def write_book(path: Path, rules: Rules, records: Records) -> Book:
    """Writes canonical records, one for each state, and reads the result back."""
    records, tally = records.copy(), Tally()
    records.nodes = 0
    count(tally, records)
    header = {
        **identity(rules),
        "format": FORMAT,
        "digest": digest_of(rules, [records[records.ply <= LAST_PLY]]),
        "plies": tally.plies,
        "rebuild": f"pentodb build --ply {LAST_PLY} --board {rules} --no-book"
        + " --length" * bool(records.has_bounds.any())
        + f" && python -m tools.make_book --board {rules} --fresh",
    }
    rows = np.sort(rows_of(records).view(f"S{ROW.size}"))
    content = json.dumps(header, sort_keys=True).encode() + b"\n" + rows.tobytes()
    with replacing(path) as draft:
        draft.write_bytes(content + xxh3_128_digest(content))
    return Book(path, rules)
