"""The text of an export, as pentodb writes it. See docs/format.md."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from pentodb.errors import CorruptionError
from pentodb.exchange.spool import Spool
from pentodb.game.arrays.rules import Numbers, Unreachable
from pentodb.game.value import VALUES
from pentodb.notation.typed import START
from pentodb.records.arrays import Records
from pentodb.records.score import UNBOUNDED
from pentodb.rules import Rules

TITLE = "pentodb export"
FORMAT = 2
NOTHING = "-"
_COLUMNS = {1: "position value move", 2: "position value move length"}
_LINES_AT_ONCE = 50_000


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
        if count := len(fields) // width:
            self.positions += count
            values = map("\t".join, zip(fields[:-1:width], fields[1::width], strict=True))
            self._values.update(("\n".join(values) + "\n").encode())
            self._text.update(lines.encode())
        return lines

    @property
    def digest(self) -> str:
        return f"sha256:{self._values.hexdigest()}"

    def footer(self) -> dict[str, str]:
        checksum = f"sha256:{self._text.hexdigest()}"
        return {"positions": str(self.positions), "digest": self.digest, "checksum": checksum}


class SortedLines:
    """Canonical records, in the order of an export's lines."""

    def __init__(self, rules: Rules, parts: Iterable[Records], spool: Spool) -> None:
        self._names, self._spool = move_names(rules), spool
        self._by_name = np.argsort(self._names[:-1])
        ranks = np.append(np.argsort(self._by_name), 0)
        self._rank_kind = ">u2" if len(ranks) < 1 << 16 else ">u4"
        for records in parts:
            games = _games_of(records)
            ranked = np.zeros((len(records), max(rules.longest_game + 1, 4)), self._rank_kind)
            ranked[:, 0], ranked[:, 1 : 1 + games.shape[1]] = records.ply, ranks[games]
            fields = np.stack([records.value, records.move, records.least, records.most], axis=1)
            spool.add(ranked.view(f"S{ranked[0].nbytes}")[:, 0], fields)

    def __iter__(self) -> Iterator[list[str]]:
        for keys, fields in self._spool:
            ranked = keys.view(self._rank_kind).reshape(len(keys), -1)
            ends = {
                *np.flatnonzero(np.diff(ranked[:, 0])) + 1,
                *range(0, len(keys), _LINES_AT_ONCE),
            }
            for start, end in pairwise(sorted({*ends, len(keys)})):
                games = self._by_name[ranked[start:end, 1 : 1 + ranked[start, 0]]]
                yield self._lines(games, fields[start:end])

    def _lines(self, games: Numbers, fields: Numbers) -> list[str]:
        """Of one ply."""
        values, moves, least, most = fields.T
        played = zip(*self._names[games.T].tolist(), strict=True)
        columns = [
            map(" ".join, played) if games.size else [START] * len(games),
            map(VALUES.__getitem__, values.tolist()),
            self._names[moves].tolist(),
            map(length_name, least.tolist(), most.tolist()),
        ]
        return list(map("\t".join, zip(*columns, strict=True)))


@contextmanager
def sorted_lines(rules: Rules, parts: Iterable[Records]) -> Iterator[SortedLines]:
    with Spool() as spool:
        yield SortedLines(rules, filter(len, parts), spool)


def digest_of(rules: Rules, parts: Iterable[Records]) -> str:
    """The digest that an export of these canonical records would have."""
    with sorted_lines(rules, parts) as text:
        sums = Sums(rules)
        for lines in text:
            sums.add("\n".join(lines) + "\n")
    return sums.digest
