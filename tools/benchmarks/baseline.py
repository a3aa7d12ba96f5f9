"""Builds and runs the C baseline, which is kept outside the project."""

import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SOURCE = Path(os.environ.get("PENTODB_BASELINE", ROOT.parent / "shared/baseline/baseline.c"))


class BaselineAnswer(NamedTuple):
    position: str
    value: str
    move: str
    legal_moves: int
    seconds: float


@cache
def _build_folder() -> tempfile.TemporaryDirectory[str]:
    if not SOURCE.is_file():
        raise SystemExit(f"{SOURCE} is missing; set PENTODB_BASELINE to the path of baseline.c")
    folder = tempfile.TemporaryDirectory()
    command = ["cc", "-O3", "-march=native", "-o", f"{folder.name}/baseline", str(SOURCE)]
    subprocess.run(command, check=True)
    return folder


def _parse(text: str) -> list[BaselineAnswer]:
    rows = (line.split("\t") for line in text.splitlines())
    return [BaselineAnswer(p, value, move, int(n), float(s)) for p, value, move, n, s in rows]


def run_baseline(positions: list[str]) -> list[BaselineAnswer]:
    """The baseline's answers on the 8x8 board, each with its CPU seconds."""
    program = f"{_build_folder().name}/baseline"
    return _parse(subprocess.check_output(program, input="\n".join(positions) + "\n", text=True))


def benchmark_positions() -> list[BaselineAnswer]:
    return _parse((ROOT / "tests/known/benchmark.tsv").read_text())
