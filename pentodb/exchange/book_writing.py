"""Writing a book, which carries the digest of the same positions' export."""

import json
from pathlib import Path

import numpy as np
from xxhash import xxh3_128_digest

from pentodb.exchange.export_text import digest_of
from pentodb.files import replacing
from pentodb.game.arrays.rules import plies_of
from pentodb.native.arguments import Matrix
from pentodb.records.arrays import LEAST, NODES
from pentodb.records.counting import count
from pentodb.records.record import UNBOUNDED
from pentodb.records.tally import Tally
from pentodb.rules import Rules
from pentodb.store.lmdb.folder import identity
from pentodb.store.shipped.book import LAST_PLY, ROW_BYTES, Book
from pentodb.store.shipped.book_arrays import book_rows


def write_book(path: Path, rules: Rules, table: Matrix) -> Book:
    """Writes canonical records, one for each state, and reads the result back."""
    table, tally = table.copy(), Tally()
    table[:, NODES] = 0
    version = 2 if (table[:, LEAST:] != (0, UNBOUNDED)).any() else 1
    count(tally, table)
    header = {
        **identity(rules),
        "format": version,
        "digest": digest_of(rules, [table[plies_of(table) <= LAST_PLY]]),
        "plies": tally.plies,
        "rebuild": f"pentodb build --ply {LAST_PLY} --board {rules} --no-book"
        + f" && pentodb build --ply 1 --length --board {rules} --no-book" * (version > 1)
        + f" && python -m tools.make_book --board {rules} --fresh",
    }
    rows = np.sort(book_rows(table, version).view(f"S{ROW_BYTES[version]}"))
    content = json.dumps(header, sort_keys=True).encode() + b"\n" + rows.tobytes()
    with replacing(path) as draft:
        draft.write_bytes(content + xxh3_128_digest(content))
    return Book(path, rules)
