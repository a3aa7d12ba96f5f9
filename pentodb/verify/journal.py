"""The values that the verifier's own search has proved, kept so that no run repeats them.

A line is a fact about the game, whatever database or book raised the question: the value, the
canonical state, the CPU microseconds it took, and a checksum. The file belongs to the user, not
to a database, so a database from elsewhere cannot bring proofs with it.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import platformdirs

from pentodb.version import VERSION

Claim = tuple[str, int]
"""A value, "win" or "loss", and the canonical state that has it."""


def journal_path(board: str) -> Path:
    folder = os.environ.get("PENTODB_STATE") or platformdirs.user_state_dir("pentodb")
    return Path(folder) / f"proved-{board}-{VERSION}.txt"


class Journal:
    """`seconds` has each claim with what it cost. Damaged lines are ignored, and proved again."""

    def __init__(self, board: str) -> None:
        self._path = journal_path(board)
        self._seed = crc32(f"{board} {VERSION}".encode())
        self._can_save = True
        self.seconds: dict[Claim, float] = {}
        with suppress(OSError), self._path.open(encoding="ascii", errors="replace") as lines:
            for line in lines:
                text, _, checksum = line.rstrip().rpartition(" ")
                if text and checksum == self._checksum(text):
                    value, state, microseconds = text.split()
                    self.seconds[value, int(state, 16)] = int(microseconds) / 1e6

    def add(self, proved: Iterable[tuple[Claim, float]]) -> None:
        lines = ""
        for (value, state), seconds in proved:
            microseconds = round(seconds * 1e6)
            self.seconds[value, state] = microseconds / 1e6
            text = f"{value} {state:x} {microseconds}"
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
