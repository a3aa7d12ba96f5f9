"""Builds and runs the C solvers in tools/baselines/."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pentodb import Position
from pentodb.native.cpu import has
from tools.benchmarks.cpus import HAS_AVX512

ROOT = Path(__file__).resolve().parents[2]


class BaselineAnswer(NamedTuple):
    position: str
    value: str
    move: str
    legal_moves: int
    seconds: float


@cache
def _build_folder(name: str) -> tempfile.TemporaryDirectory[str]:
    """Compiles a baseline for the same instructions as our own code."""
    folder, source = tempfile.TemporaryDirectory(), ROOT / f"tools/baselines/{name}.c"
    flags = ["-mno-avx512f", "-Wno-psabi"] if HAS_AVX512 and not has("avx512f") else []
    command = ["cc", "-O3", "-march=native", *flags, "-o", f"{folder.name}/{name}", str(source)]
    subprocess.run(command, check=True)
    return folder


def _run(name: str, text: str) -> str:
    return subprocess.check_output(f"{_build_folder(name).name}/{name}", input=text, text=True)


def _parse(text: str) -> list[BaselineAnswer]:
    rows = (line.split("\t") for line in text.splitlines())
    return [BaselineAnswer(p, value, move, int(n), float(s)) for p, value, move, n, s in rows]


def run_baseline(positions: list[str]) -> list[BaselineAnswer]:
    """The baseline's answers on the 8x8 board, each with its CPU seconds."""
    return _parse(_run("baseline", "\n".join(positions) + "\n"))


def run_general(questions: list[tuple[Position, int]]) -> list[tuple[str, float]]:
    """Values and CPU seconds from general.c, which takes any rules.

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
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    answers = map(str.split, _run("general", text).splitlines())
    return [(value, float(seconds)) for value, _, seconds in answers]


def benchmark_positions() -> list[BaselineAnswer]:
    return _parse((ROOT / "tests/known/benchmark.tsv").read_text())
