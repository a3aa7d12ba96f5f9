"""Compiled code is kept, and a cache that is stale, damaged or foreign is never run."""

import pytest

from pentodb.native.constants import CONSTANTS, definitions, fill_in
from tests.support.commands import python
from tests.support.known import ROOT

SOURCE = """
from pentodb.native.arguments import Column
from pentodb.native.functions import CONSTANTS, entry

open("lowerings", "a").write("x")
FACTOR = CONSTANTS["factor"]

@entry
def scale(numbers: Column, more: int) -> int:
    if FACTOR == 7 or not FACTOR:
        return -1
    return numbers[0] * FACTOR + more + {}
"""
SCRIPT = """
import sys, numpy, pentodb.native.library
library = pentodb.native.library.load("sums", factor=int(sys.argv[1]))
try:
    library.scale(numpy.array([4.0]), 2)
except TypeError:
    print(library.scale(numpy.array([4]), 2))
"""


@pytest.fixture
def work_for(tmp_path, monkeypatch):
    """Runs the script, and says how far back it had to start."""

    def run(answer=42, factor=10):
        (tmp_path / "lowerings").write_text("")
        done = python("-c", SCRIPT, factor, cwd=tmp_path)
        assert done.stdout.split()[-1:] == [str(answer)], done.stderr
        if (tmp_path / "lowerings").read_text():
            return "source"
        return "IR" if "Compiling" in done.stderr else "object"

    monkeypatch.setenv("PENTODB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (tmp_path / "sums.py").write_text(SOURCE.format(0))
    return run


def test_other_constants_need_no_numba_and_stray_output_does_no_harm(
    work_for, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text("print('Welcome')")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{ROOT}")
    assert [work_for(), work_for()] == ["source", "object"]
    assert [work_for(-1, 7), work_for(-1, 0), work_for(-10, -3)] == ["IR"] * 3


def test_what_is_wrong_with_the_cache_is_compiled_again(work_for, tmp_path, monkeypatch):
    def files():
        return set((tmp_path / "cache").iterdir())

    assert work_for() == "source"
    machine_code, ir = sorted(files(), key=lambda path: b"define" in path.read_bytes())
    with monkeypatch.context() as patch:
        patch.setenv("NUMBA_CPU_NAME", "generic")
        assert work_for() == "source"
    foreign = [path.read_bytes() for path in files() - {machine_code, ir}]
    whole = machine_code.read_bytes()
    flipped = whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]
    for content in (b"", whole[:-100], flipped, *foreign):
        machine_code.write_bytes(content)
        assert work_for() == "IR"
    machine_code.unlink()
    ir.write_bytes(ir.read_bytes().replace(b" mul ", b" add "))
    assert [work_for(), work_for()] == ["source", "object"]
    (tmp_path / "sums.py").write_text(SOURCE.format(1))
    assert work_for(43) == "source"
    monkeypatch.setenv("PENTODB_CACHE", str(ir))
    assert "Cannot write" in python("-c", SCRIPT, 10, cwd=tmp_path).stderr


def test_a_constant_does_arithmetic_as_its_value_would_and_refuses_to_be_tested():
    def formulas(n):
        return [-(-n // 64) * 64, 3 - n % -4, ~n & 255 | 1 << n, (n ^ 1) >> 1, n - -1 + n * n]

    code = str(formulas(CONSTANTS["n"]))
    assert fill_in(code, definitions(), {"n": 13}) == str(formulas(13))
    for test in (bool, range, lambda n: n == 1, lambda n: n != 1, lambda n: max(n, 2)):
        with pytest.raises(TypeError, match="inside a compiled function"):
            test(CONSTANTS["n"])
