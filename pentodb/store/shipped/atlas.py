"""The atlas: the value of the empty board under many rules, shipped with the package.

Lines of tab-separated fields, and last a checksum of them. See docs/format.md.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_128_hexdigest

from pentodb.errors import CorruptionError, DatabaseError
from pentodb.files import replacing
from pentodb.game.board import CELL, cell_name, cell_point
from pentodb.game.value import UNKNOWN, Value
from pentodb.rules import Rules

ATLAS = Path(__file__).with_name("atlas.tsv")
_CHECKSUM = "# checksum xxh3-128:"


class Entry(NamedTuple):
    """An open one has the value UNKNOWN. `checked` is the level of `verify` that it has passed."""

    rules: str
    value: Value
    move: str
    cpu_seconds: float
    checked: str


def find_entry(rules: Rules) -> Entry | None:
    """A rectangle and the same one on its side are one entry."""
    entries = read_atlas(ATLAS)
    entry = entries.get(str(rules))
    if entry is None and not rules.blocked:
        entry = entries.get(f"{rules.height}x{rules.width}{str(rules).removeprefix(rules.board)}")
        if entry and entry.move:
            points = map(cell_point, CELL.findall(entry.move.partition(":")[2]))
            entry = entry._replace(move="".join(cell_name((y, x)) for x, y in points))
    return entry if entry and entry.value is not UNKNOWN else None


@cache
def read_atlas(path: Path) -> dict[str, Entry]:
    try:
        body, _, checksum = path.read_text(encoding="utf-8", errors="replace").rpartition(_CHECKSUM)
    except OSError as error:
        raise DatabaseError(f"cannot read the atlas {path}: {error.strerror}") from None
    if xxh3_128_hexdigest(body.encode()) != checksum.strip():
        raise CorruptionError(
            f"the atlas {path} is damaged: its checksum does not match; "
            "install pentodb again, or use --no-book"
        )
    rows = (line.split("\t") for line in body.splitlines()[1:])
    return {
        rules: Entry(rules, Value(value), move, float(seconds), checked)
        for rules, value, move, seconds, checked in rows
    }


def write_atlas(path: Path, entries: Iterable[Entry]) -> None:
    body = "".join("\t".join(map(str, row)) + "\n" for row in [Entry._fields, *entries])
    with replacing(path) as draft:
        draft.write_text(f"{body}{_CHECKSUM}{xxh3_128_hexdigest(body.encode())}\n", "utf-8")
    read_atlas.cache_clear()
