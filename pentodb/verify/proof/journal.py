"""What the verifier's own search has proved, kept so that no run repeats it.

A line is a fact about the game, whatever database or book raised the question. It has a canonical
state, a bar, the move that beats it or the moves that do not, the CPU microseconds that it took,
and a checksum. The file belongs to the user, not to a database, so a database from elsewhere
cannot bring proofs with it.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from pentodb.store.marks import state_folder
from pentodb.verify.proof.scratch import Scratch
from pentodb.verify.solver.rules import Setup

_BEATS, _FAIL, _ALL = "by", "not", "any"
_SOLVER_SOURCE = (
    "verify/solver/*.py",
    "verify/bars.py",
    "records/score.py",
    "verify/proof/settling.py",
    "native/*.py",
)


class Fact(NamedTuple):
    """The move `winner` beats the bar; or else `losers` do not, where None means every move."""

    state: int
    bar: int
    winner: int | None
    losers: tuple[int, ...] | None
    cpu_seconds: float


def journal_path(setup: Setup) -> Path:
    digest = sha256(repr(tuple(setup)).encode()).hexdigest()[:16]
    return state_folder() / f"proved-{setup.width}x{setup.height}-{digest}-{solver_digest()}.txt"


@cache
def solver_digest() -> str:
    """Of all the source that a fact rests on. A changed solver must prove its claims itself."""
    package = Path(__file__).parents[2]
    paths = sorted(path for pattern in _SOLVER_SOURCE for path in package.glob(pattern))
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


class Journal:
    """It recalls the facts of earlier runs. Damaged lines are ignored, and proved again."""

    def __init__(self, setup: Setup, scratch: Scratch) -> None:
        self._path, self._scratch = journal_path(setup), scratch
        self._seed = crc32(self._path.name.encode())
        self._can_save = True
        scratch.execute("CREATE TABLE facts (state TEXT, fact TEXT)")
        scratch.executemany("INSERT INTO facts VALUES (?, ?)", self._read())
        scratch.execute("CREATE INDEX facts_by_state ON facts (state)")

    def _read(self) -> Iterator[list[str]]:
        with suppress(OSError), self._path.open(encoding="ascii", errors="replace") as lines:
            for line in lines:
                text, _, checksum = line.rstrip().rpartition(" ")
                if text and checksum == self._checksum(text):
                    yield text.split(" ", 1)

    def recall(self, state: int, bar: int) -> list[Fact]:
        """The facts that bear on the bar: a move that beats a higher one, or fails a lower one."""
        facts = []
        for [text] in self._scratch.execute(
            "SELECT fact FROM facts WHERE state = ?", [f"{state:x}"]
        ):
            number, kind, moves, microseconds = text.split()
            seconds = int(microseconds) / 1e6
            if kind == _BEATS and int(number) >= bar:
                facts.append(Fact(state, bar, int(moves), (), seconds))
            elif kind == _FAIL and int(number) <= bar:
                losers = None if moves == _ALL else tuple(map(int, moves.split(",")))
                facts.append(Fact(state, bar, None, losers, seconds))
        return facts

    def add(self, facts: Iterable[Fact]) -> None:
        lines = ""
        for state, bar, winner, losers, seconds in facts:
            moves = _ALL if losers is None else ",".join(map(str, losers))
            finding = f"{_FAIL} {moves}" if winner is None else f"{_BEATS} {winner}"
            text = f"{state:x} {bar} {finding} {round(seconds * 1e6)}"
            # The newline goes first, so that a line cut short cannot spoil the next.
            lines += f"\n{text} {self._checksum(text)}"
        if lines and self._can_save:
            self._save(lines.encode())

    def _save(self, lines: bytes) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                file.write(lines)
        except OSError as error:
            self._can_save = False
            print(
                f"Cannot write to {self._path} ({error.strerror}), so this check cannot be "
                "resumed; set PENTODB_STATE to another folder.",
                file=sys.stderr,
            )

    def _checksum(self, text: str) -> str:
        return f"{crc32(text.encode(), self._seed):08x}"
