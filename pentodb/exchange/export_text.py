"""The text of an export, as pentodb writes it. See docs/format.md."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from pentodb.errors import CorruptionError
from pentodb.exchange.spool import Spool
from pentodb.game.arrays.rules import Numbers, Unreachable, array_rules
from pentodb.game.value import DRAWN, LOST, VALUES, WON
from pentodb.notation.typed import START
from pentodb.records.arrays import Records
from pentodb.records.score import UNBOUNDED
from pentodb.rules import Rules

TITLE = "pentodb export"
FORMAT = 2
NOTHING = "-"
_COLUMNS = {1: "position value move", 2: "position value move length"}
_ROWS_AT_ONCE = 1 << 17
_VALUE_NAMES = np.array([str(VALUES[code]) for code in (LOST, DRAWN, WON)], object)
# One word a record, so that sorting a whole ply takes little room on the disk.
_FIELDS = np.dtype([("move", "i4"), ("value", "i2"), ("least", "u1"), ("most", "u1")])


@cache
def move_names(rules: Rules) -> Any:
    """By placement, and then for NO_MOVE."""
    return np.array([*(str(rules.move_of(move)) for move in rules.placements), NOTHING], object)


@cache
def length_name(least: int, most: int) -> str:
    """With dots, since a spreadsheet would take 3-7 for a date."""
    if most == UNBOUNDED:
        return f"{least}.." if least else NOTHING
    return str(most) if least == most else f"{least}..{most}"


def _games_of(records: Records) -> Numbers:
    """The first game that reaches each stored record, whose move must be legal."""
    try:
        games = records.arrays.games(records.matrix)
        faulty, fault = records.with_illegal_moves(), "has an illegal move"
    except Unreachable as error:
        faulty, fault = records[list(error.args)], "is reached by no game"
    for record in faulty:
        raise CorruptionError(f"the stored state {record.state:#x} {fault}; run `pentodb verify`")
    return games


class Sums:
    """Keeps the sums that end an export."""

    def __init__(self, rules: Rules, version: int = FORMAT) -> None:
        self.positions, self.version = 0, version
        lines = f"{TITLE} {version}", f"board {rules.board}", f"rules {rules.description}"
        self.header = "".join(f"# {line}\n" for line in [*lines, f"columns {_COLUMNS[version]}"])
        self._values = hashlib.sha256()
        self._text = hashlib.sha256(self.header.encode())

    def add(self, lines: str) -> str:
        fields, width = lines.replace("\n", "\t").split("\t"), 2 + self.version
        self.add_values(fields[:-1:width], fields[1::width])
        self._text.update(lines.encode())
        return lines

    def add_values(self, positions: list[str], values: list[str]) -> None:
        """Enough for the digest, but not for the checksum."""
        self.positions += len(positions)
        lines = map("\t".join, zip(positions, values, strict=True))
        self._values.update("\n".join([*lines, ""]).encode())

    @property
    def digest(self) -> str:
        return f"sha256:{self._values.hexdigest()}"

    def footer(self) -> dict[str, str]:
        checksum = f"sha256:{self._text.hexdigest()}"
        return {"positions": str(self.positions), "digest": self.digest, "checksum": checksum}


@dataclass(frozen=True)
class Rows:
    """Records of one ply, with their positions and values as text."""

    rules: Rules
    records: Records
    positions: list[str]
    values: list[str]

    def __len__(self) -> int:
        return len(self.records)

    def text(self) -> str:
        records = self.records
        moves = move_names(records.rules)[records.move].tolist()
        lengths = map(length_name, records.least.tolist(), records.most.tolist())
        lines = map("\t".join, zip(self.positions, self.values, moves, lengths, strict=True))
        return "\n".join([*lines, ""])


class SortedRows:
    """Canonical records, in the order of an export's lines."""

    def __init__(self, rules: Rules, parts: Iterable[Records], spool: Spool) -> None:
        self._rules, self._names, self._spool = rules, move_names(rules), spool
        self._by_name = np.argsort(self._names[:-1])
        ranks = np.append(np.argsort(self._by_name), 0)
        self._rank_kind = ">u2" if len(ranks) < 1 << 16 else ">u4"
        for records in parts:
            games = _games_of(records)
            ranked = np.zeros((len(records), max(rules.longest_game + 1, 4)), self._rank_kind)
            ranked[:, 0], ranked[:, 1 : 1 + games.shape[1]] = records.ply, ranks[games]
            fields = np.empty(len(records), _FIELDS)
            for name in _FIELDS.names or ():
                fields[name] = getattr(records, name)
            spool.add(ranked.view(f"S{ranked[0].nbytes}")[:, 0], fields.view(np.int64)[:, None])

    def __iter__(self) -> Iterator[Rows]:
        for keys, fields in self._spool:
            ranked = keys.view(self._rank_kind).reshape(len(keys), -1)
            ends = {*np.flatnonzero(np.diff(ranked[:, 0])) + 1, *range(0, len(keys), _ROWS_AT_ONCE)}
            for start, end in pairwise(sorted({*ends, len(keys)})):
                games = self._by_name[ranked[start:end, 1 : 1 + ranked[start, 0]]]
                yield self._rows(games, fields[start:end, 0].view(_FIELDS))

    def _rows(self, games: Numbers, fields: np.ndarray) -> Rows:
        placements = array_rules(self._rules).lookups.placements
        records = Records.of(self._rules, np.bitwise_or.reduce(placements[games.T]))
        for name in _FIELDS.names or ():
            setattr(records, name, fields[name])
        played = zip(*self._names[games.T].tolist(), strict=True)
        positions = list(map(" ".join, played)) if games.size else [START] * len(games)
        return Rows(self._rules, records, positions, _VALUE_NAMES[records.value - LOST].tolist())


@contextmanager
def sorted_rows(rules: Rules, parts: Iterable[Records]) -> Iterator[SortedRows]:
    with Spool() as spool:
        yield SortedRows(rules, filter(len, parts), spool)


def digest_of(rules: Rules, parts: Iterable[Records]) -> str:
    """The digest that an export of these canonical records would have."""
    sums = Sums(rules)
    with sorted_rows(rules, parts) as in_order:
        for rows in in_order:
            sums.add_values(rows.positions, rows.values)
    return sums.digest
