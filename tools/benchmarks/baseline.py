"""Builds and runs the C baselines, which are kept outside the project."""

import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pentodb import Position

ROOT = Path(__file__).resolve().parents[2]
SOURCE = Path(os.environ.get("PENTODB_BASELINE", ROOT.parent / "shared/baseline/baseline.c"))


class BaselineAnswer(NamedTuple):
    position: str
    value: str
    move: str
    legal_moves: int
    seconds: float


@cache
def _build_folder(source: Path) -> tempfile.TemporaryDirectory[str]:
    if not source.is_file():
        raise SystemExit(f"{source} is missing; set PENTODB_BASELINE to the path of baseline.c")
    folder = tempfile.TemporaryDirectory()
    command = ["cc", "-O3", "-march=native", "-o", f"{folder.name}/baseline", str(source)]
    subprocess.run(command, check=True)
    return folder


def _parse(text: str) -> list[BaselineAnswer]:
    rows = (line.split("\t") for line in text.splitlines())
    return [BaselineAnswer(p, value, move, int(n), float(s)) for p, value, move, n, s in rows]


def run_baseline(positions: list[str]) -> list[BaselineAnswer]:
    """The baseline's answers on the 8x8 board, each with its CPU seconds."""
    program = f"{_build_folder(SOURCE).name}/baseline"
    return _parse(subprocess.check_output(program, input="\n".join(positions) + "\n", text=True))


def run_general(questions: list[tuple[Position, int]]) -> list[tuple[str, float]]:
    """Values and CPU seconds from general.c, which lies beside baseline.c and takes any rules.

    With a limit k that is not -1, whoever makes move k + 1 from the position wins.
    """
    rules = questions[0][0].rules
    names = [piece.name for piece in rules.pieces]
    numbers = {state: number for number, state in enumerate(rules.placements)}
    rows: list[list[int]] = [[len(numbers), int(rules.misere)]]
    for move in map(rules.move_of, numbers):
        owners = 3 if not rules.hands else 1 if move.piece in rules.hands[0] else 2
        cells = [rank * rules.width + file for file, rank in move.points]
        rows.append([names.index(move.piece), owners, len(cells), *cells])
    for position, limit in questions:
        moves = [numbers[move.state] for move in position.moves]
        rows.append([position.ply % 2, limit, len(moves), *moves])
    program = f"{_build_folder(SOURCE.with_name('general.c')).name}/baseline"
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    answers = map(str.split, subprocess.check_output(program, input=text, text=True).splitlines())
    return [(value, float(seconds)) for value, _, seconds in answers]


def benchmark_positions() -> list[BaselineAnswer]:
    return _parse((ROOT / "tests/known/benchmark.tsv").read_text())
