"""Compiled code is kept, and a cache that is stale, damaged or foreign is never run."""

from tests.support.commands import python

SOURCE = """
from pentodb.native.arguments import Column
from pentodb.native.functions import CONSTANTS, entry

FACTOR = CONSTANTS["factor"]

@entry
def scale(numbers: Column, more: int) -> int:
    return numbers[0] * FACTOR + more + {}
"""
SCRIPT = """
import numpy, pentodb.native.library
library = pentodb.native.library.load("sums", factor=10)
print(library.scale(numpy.array([4]), 2))
try:
    library.scale(numpy.array([4.0]), 2)
except TypeError:
    print("refused")
"""


def test_what_is_wrong_with_the_cache_is_compiled_again(tmp_path, monkeypatch):
    def compiles(answer=42):
        run = python("-c", SCRIPT, cwd=tmp_path)
        assert run.stdout == f"{answer}\nrefused\n", run.stderr
        return "Compiling" in run.stderr

    monkeypatch.setenv("PENTODB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (tmp_path / "sums.py").write_text(SOURCE.format(0))
    assert compiles() and not compiles()
    [kept] = (tmp_path / "cache").iterdir()
    whole = kept.read_bytes()
    with monkeypatch.context() as patch:
        patch.setenv("NUMBA_CPU_NAME", "generic")
        assert compiles()
    [foreign] = set((tmp_path / "cache").iterdir()) - {kept}
    flipped = whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]
    for content in (b"", whole[:-100], flipped, foreign.read_bytes()):
        kept.write_bytes(content)
        assert compiles()
    assert not compiles()
    (tmp_path / "sums.py").write_text(SOURCE.format(1))
    assert compiles(43)
    monkeypatch.setenv("PENTODB_CACHE", str(kept))
    assert "Cannot write" in python("-c", SCRIPT, cwd=tmp_path).stderr
