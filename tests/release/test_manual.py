"""The examples of the released manual, which `manual/` holds, still work."""

import doctest
import shlex
from pathlib import Path

import pytest

from pentodb.cli.main import main
from tests.support.commands import cli

MANUAL = Path(__file__).with_name("manual")


@pytest.mark.parametrize("page", ["python", "programs", "tilings"])
def test_its_python(tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(MANUAL / f"{page}.txt"), module_relative=False)
    assert attempted and not failed


def test_its_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in (MANUAL / "commands.txt").read_text().splitlines():
        match shlex.split(line, comments=True):
            case ["long", name, *arguments]:
                main.get_command(None, name).make_context(name, arguments)
            case [_, *_] as words:
                result = cli(*words, stdin="quit\n")
                assert result.exit_code == 0, (line, result.stderr)
