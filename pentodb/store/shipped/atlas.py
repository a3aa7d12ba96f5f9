"""The atlas: the value of the empty board under many rules, shipped with the package.

Lines of tab-separated fields, and last a checksum of them. See docs/format.md.
"""

from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xxhash import xxh3_128_hexdigest

from pentodb.errors import CorruptionError, DatabaseError
from pentodb.game.board import CELL, cell_name, cell_point
from pentodb.game.value import UNKNOWN, Value
from pentodb.records.record import Origin, Record
from pentodb.records.tally import VALUE_COLUMNS, Tally
from pentodb.rules import Rules

if TYPE_CHECKING:
    from pentodb.game.arrays.rules import Numbers
    from pentodb.records.arrays import Records

COSTLY_SECONDS = 10
ATLAS = Path(__file__).with_name("atlas.tsv")
CHECKSUM = "# checksum xxh3-128:"


class Entry(NamedTuple):
    """If unsolved, its value is UNKNOWN. `checked` is the level of `verify` that it has passed."""

    rules: str
    value: Value
    move: str
    cpu_seconds: float
    checked: str


class Atlas:
    """A source of one record, if the atlas has the rules."""

    name = "book"  # to users it is part of the book

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    @cached_property
    def _entry(self) -> Entry | None:
        rules, entries = self._rules, read_atlas(ATLAS)
        entry = entries.get(str(rules))
        if entry is None and not rules.blocked:  # it may be listed on its side
            others = str(rules).removeprefix(rules.board)
            if entry := entries.get(f"{rules.height}x{rules.width}{others}"):
                points = map(cell_point, CELL.findall(entry.move.partition(":")[2]))
                entry = entry._replace(move="".join(cell_name((y, x)) for x, y in points))
        return entry if entry and entry.value is not UNKNOWN else None

    @property
    def is_cheap(self) -> bool:
        return bool(self._entry and self._entry.cpu_seconds < COSTLY_SECONDS)

    @cached_property
    def _start(self) -> Record | None:
        if not (entry := self._entry):
            return None
        return Record(0, entry.value, self._rules.parse(entry.move).state or None, Origin.SEARCH)

    def get(self, state: int) -> Record | None:
        return None if state else self._start

    def find(self, states: "Numbers") -> "Records | None":
        from pentodb.records.arrays import Records

        empty = states[:, 1] == 0  # no piece is used
        if not (empty.any() and self._start):
            return None
        found = Records.of(self._rules, states)
        found[empty] = Records.listed(self._rules, [self._start])
        return found

    def records(self, ply: int) -> "list[Records]":
        from pentodb.records.arrays import Records

        return [Records.listed(self._rules, [self._start])] if not ply and self._start else []

    def tally(self) -> Tally:
        tally = Tally()
        if self._start:
            tally.add(0, {VALUE_COLUMNS[self._start.value]: 1})
        return tally


@cache
def read_atlas(path: Path) -> dict[str, Entry]:
    try:
        body, _, checksum = path.read_text(encoding="utf-8", errors="replace").rpartition(CHECKSUM)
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
