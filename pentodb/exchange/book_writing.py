"""Writing a book, which carries the digest of the same positions' export."""

import json
from collections.abc import Iterable
from pathlib import Path

from xxhash import xxh3_128_digest

from pentodb.exchange.export_text import digest_of
from pentodb.files import replacing
from pentodb.game.rules import Rules
from pentodb.store.book import LAST_PLY, Book, row_key
from pentodb.store.encoding import Codec
from pentodb.store.folder import identity
from pentodb.store.record import Record
from pentodb.store.tally import Tally


def write_book(path: Path, rules: Rules, records: Iterable[Record]) -> Book:
    """Writes canonical records, one for each state, and reads the result back."""
    listed = [record._replace(nodes=0) for record in records]
    codec, tally = Codec(rules), Tally()
    for record in listed:
        tally.count(record)
    header = {
        **identity(rules),
        "digest": digest_of(rules, listed),
        "plies": tally.plies,
        "rebuild": f"pentodb build --ply {LAST_PLY} --board {rules} --no-book"
        f" && python -m tools.make_book --board {rules} --fresh",
    }
    rows = sorted(row_key(record.state) + codec.pack(record) for record in listed)
    content = b"".join([json.dumps(header, sort_keys=True).encode(), b"\n", *rows])
    with replacing(path) as draft:
        draft.write_bytes(content + xxh3_128_digest(content))
    return Book(path, rules)
