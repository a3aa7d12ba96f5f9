"""Numba's variables choose the instructions that compiled code may use."""

import marshal
import platform
import re
import shutil
import subprocess

import pytest
from llvmlite.binding import get_host_cpu_features

from tests.support.commands import python

SOURCE = """
from pentodb.native.arguments import Column
from pentodb.native.bitsets import gather_bits
from pentodb.native.functions import entry

@entry
def mix(numbers: Column) -> int:
    total = 0
    for at in range(len(numbers)):
        total += numbers[at] ^ at
    return gather_bits(total, numbers[0])
"""
SCRIPT = """
import numpy, pentodb.native.library
print(pentodb.native.library.load("mixing").mix(numpy.full(256, 0xF00)))
"""


@pytest.mark.skipif(
    platform.machine() != "x86_64"
    or not get_host_cpu_features().get("avx2")
    or not shutil.which("objdump"),
    reason="needs AVX2, and objdump to read the code",
)
@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"NUMBA_CPU_NAME": "generic"}, set()),
        ({"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "+avx2,+bmi2"}, {"avx", "bmi2"}),
        ({"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+bmi2,-bmi2"}, {"avx"}),
        ({"NUMBA_CPU_NAME": "haswell", "NUMBA_ENABLE_AVX": "0"}, {"bmi2"}),
    ],
)
def test_only_the_instructions_asked_for_are_used(tmp_path, monkeypatch, variables, expected):
    for name in ("NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX"):
        monkeypatch.delenv(name, raising=False)
    for name, value in (variables | {"PENTODB_CACHE": str(tmp_path / "cache")}).items():
        monkeypatch.setenv(name, value)
    (tmp_path / "mixing.py").write_text(SOURCE)
    run = python("-c", SCRIPT, cwd=tmp_path)
    assert run.stdout == f"{sum(0xF00 ^ at for at in range(256)) >> 8 & 15}\n", run.stderr
    files = [marshal.loads(path.read_bytes()[16:]) for path in (tmp_path / "cache").iterdir()]
    (tmp_path / "code.o").write_bytes(next(file["object"] for file in files if "object" in file))
    code = subprocess.check_output(["objdump", "-d", tmp_path / "code.o"], text=True)
    patterns = {"avx": r"\tvp\w+ ", "bmi2": r"\tpext "}
    assert {name for name, pattern in patterns.items() if re.search(pattern, code)} == expected
