"""What `verify` found. The fields are those of the JSON output."""

from dataclasses import dataclass

from pentodb.game.value import Value
from pentodb.results import Result

RECORDS, LOGIC, PROOF = LEVELS = ("records", "logic", "proof")
DAMAGE = "damage"


@dataclass(frozen=True)
class Fault(Result):
    """`kind` is the level that found it, or "damage" if the file itself is broken."""

    kind: str
    position: str | None
    problem: str

    def __str__(self) -> str:
        return f"{self.position}: {self.problem}" if self.position else self.problem


@dataclass(frozen=True)
class VerifyReport(Result):
    """`ok` speaks only for what `checked` lists. docs/verify.md describes each field."""

    ok: bool
    source: str
    level: str
    position: str | None
    value: Value | None
    digest: str | None
    records: int
    claims: int
    resumed: int
    assumed: int
    cpu_seconds: float
    removed: int
    faults: tuple[Fault, ...]
    checked: tuple[str, ...]
    not_checked: tuple[str, ...]
    saved: int | None = None
    strays: int = 0
    damaged_file: str | None = None
    plies_left: int | None = None
