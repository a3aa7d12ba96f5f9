"""The answers in tests/known/, and where the tests' other files are."""

import json
from pathlib import Path
from typing import NamedTuple

from pentodb import Position, Rules

ROOT = Path(__file__).parents[2]
DOCS, KNOWN, FIXTURES = ROOT / "docs", ROOT / "tests/known", ROOT / "tests/fixtures"


class Row(NamedTuple):
    position: Position
    value: str
    move: str
    legal_moves: int

    @property
    def won(self):
        return self.value == "win"


def known(name):
    text = (KNOWN / name).read_text(encoding="utf-8")
    return json.loads(text) if name.endswith(".json") else list(map(_row, text.splitlines()))


def _row(line):
    *size, text, value, move, legal_moves, _ = line.split("\t")
    return Row(Rules(*size).parse(text), value, move, int(legal_moves))
