"""What one run of `verify` is asked to check, and that put into words."""

from dataclasses import dataclass

from pentodb.errors import InputError
from pentodb.rules import Position
from pentodb.verify.report import LEVELS, PROOF

SAMPLED_ONE_IN = 312  # of the values of a shipped table: over 200,000 in all of ply 3
_CHECKS = (
    "each record decodes, has its checksum, is a canonical position, and is under its own key",
    "each move is legal, and no value or length contradicts a stored parent, child or the book",
    "each value and move is true, by the verifier's own rules and search",
    "both bounds on each length are true, and each winning move wins in time",
)
_OMISSIONS = (
    "whether moves are legal and records agree with each other (--level logic does)",
    "whether the values are true (--level proof does)",
)


def sample_size(values: int) -> int:
    """How many of a shipped part's values are proved again."""
    return -(-values // SAMPLED_ONE_IN)


@dataclass(frozen=True)
class Scope:
    """With `only_new`, as for an import, it proves only what no other source has proved."""

    position: Position | None = None
    level: str = PROOF
    sample: int | None = None
    seed: int = 0
    book: bool = False
    repair: bool = False
    scheduler: str | None = None
    length: bool = False
    only_new: bool = False

    def __post_init__(self) -> None:
        if self.level not in LEVELS:
            raise InputError(f"the level must be one of {', '.join(LEVELS)}, not {self.level!r}")
        if self.sample is not None and self.sample < 1:
            raise InputError(f"a sample needs at least 1 record, not {self.sample}")
        if self.book and self.repair:
            raise InputError("the book cannot be repaired; install pentodb again")
        if self.scheduler is not None and self.level != PROOF:
            raise InputError("only the proof level uses a scheduler; add --level proof")
        if self.length and self.level != PROOF:
            raise InputError("only the proof level proves lengths; add --level proof")

    @property
    def is_whole(self) -> bool:
        return self.position is None and self.sample is None

    def checked(self) -> tuple[str, ...]:
        return _CHECKS[: LEVELS.index(self.level) + 1 + self.length]

    def levels_left_out(self) -> tuple[str, ...]:
        return _OMISSIONS[LEVELS.index(self.level) :]
