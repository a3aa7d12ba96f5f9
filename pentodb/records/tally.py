"""Running totals, stored with the records so that `stats` need not read them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import SupportsInt

from pentodb.game.value import DRAW, LOSS, WIN

VALUE_COLUMNS = {WIN: "wins", LOSS: "losses", DRAW: "draws"}
TRUSTED = "import"  # so named in files, from when every import was taken on trust
ORIGIN_COLUMNS = ("search", "retrograde", TRUSTED, "proved import", "table")
COLUMNS = ("wins", "losses", "search", "retrograde", TRUSTED, "nodes")
"""Every ply has these. It has others, such as "draws" or "length 7", only if they are not 0."""


@dataclass
class Tally:
    plies: dict[int, dict[str, int]] = field(default_factory=dict)
    costliest: list[tuple[int, int]] = field(default_factory=list)
    """The ten greatest (nodes, state), ascending."""

    def add(self, ply: int, counts: Mapping[str, SupportsInt], sign: int = 1) -> None:
        row = self.plies.setdefault(ply, dict.fromkeys(COLUMNS, 0))
        for name, number in counts.items():
            row[name] = row.get(name, 0) + sign * int(number)
            if not row[name] and name not in COLUMNS:
                del row[name]

    def total(self, column: str) -> int:
        return sum(row.get(column, 0) for row in self.plies.values())

    def positions(self, ply: int | None = None, with_length: bool = False) -> int:
        """A draw needs no length."""
        counted = ("length", "draws") if with_length else ("wins", "losses", "draws")
        rows = (row for number, row in self.plies.items() if ply in (None, number))
        return sum(n for row in rows for name, n in row.items() if name.startswith(counted))

    def lengths(self, ply: int) -> list[int]:
        """How many positions have each exact length, from 0 to the greatest."""
        row = self.plies[ply]
        counts = {int(name.split()[1]): row[name] for name in row if name.startswith("length")}
        return [counts.get(length, 0) for length in range(max(counts, default=-1) + 1)]

    def to_bytes(self) -> bytes:
        fields = {"plies": self.plies, "costliest": sorted(self.costliest)}
        return json.dumps(fields, sort_keys=True, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, text: bytes) -> "Tally":
        fields = json.loads(text)
        plies = {int(ply): row for ply, row in fields["plies"].items()}
        return cls(plies, [(nodes, state) for nodes, state in fields["costliest"]])
