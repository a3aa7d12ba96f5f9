"""Running totals, stored with the records so that `stats` need not read them."""

import heapq
import json
from dataclasses import dataclass, field

from pentodb.game.bits import ply_of
from pentodb.game.value import WIN
from pentodb.store.record import Origin, Record

COSTLIEST = 10
COLUMNS = ("wins", "losses", "search", "retrograde", "import", "nodes")
_ORIGIN_COLUMNS = {origin: origin.name.lower() for origin in Origin}


@dataclass
class Tally:
    plies: dict[int, dict[str, int]] = field(default_factory=dict)
    costliest: list[tuple[int, int]] = field(default_factory=list)
    """A heap of (nodes, state)."""

    def count(self, record: Record) -> None:
        state, value, _, origin, nodes = record
        row = self.plies.get(ply := ply_of(state))
        if row is None:
            row = self.plies[ply] = dict.fromkeys(COLUMNS, 0)
        row["wins" if value is WIN else "losses"] += 1
        row[_ORIGIN_COLUMNS[origin]] += 1
        if nodes := int(nodes):
            row["nodes"] += nodes
            push = heapq.heappush if len(self.costliest) < COSTLIEST else heapq.heappushpop
            push(self.costliest, (nodes, state))

    def positions(self, ply: int | None = None) -> int:
        return sum(r["wins"] + r["losses"] for p, r in self.plies.items() if ply in (None, p))

    def to_bytes(self) -> bytes:
        fields = {"plies": self.plies, "costliest": sorted(self.costliest)}
        return json.dumps(fields, sort_keys=True, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, text: bytes) -> "Tally":
        fields = json.loads(text)
        plies = {int(ply): row for ply, row in fields["plies"].items()}
        return cls(plies, [(nodes, state) for nodes, state in fields["costliest"]])
