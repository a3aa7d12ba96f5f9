"""What `verify` found. The fields are those of the JSON output."""

from dataclasses import asdict, dataclass
from typing import Any

RECORDS, LOGIC, PROOF = LEVELS = ("records", "logic", "proof")
DAMAGE = "damage"


@dataclass(frozen=True)
class Fault:
    """`kind` is the level that found it, or "damage" if the file itself is broken."""

    kind: str
    position: str | None
    problem: str


@dataclass(frozen=True)
class VerifyReport:
    """`ok` speaks only for what `checked` lists. docs/verify.md describes each field."""

    ok: bool
    source: str
    level: str
    position: str | None
    value: str | None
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

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self).items()
        return {name: list(value) if isinstance(value, tuple) else value for name, value in fields}
