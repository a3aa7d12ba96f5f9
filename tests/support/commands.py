"""Ways to run the command."""

import json
import subprocess
import sys

from click.testing import CliRunner

from pentodb.cli.main import main
from tests.support.games import SQUARE


def cli(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)


def run(tmp_path, *words, stdin=None, rules=SQUARE):
    return cli(*words, "--db", tmp_path / "db", "--board", rules.board, stdin=stdin)


def cli_json(*arguments, stdin=None):
    result = cli(*arguments, "--json", stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def refusal(*arguments, code=2):
    result = cli(*arguments)
    assert result.exit_code == code, result.output
    return result.stderr


def python(*arguments, timeout=120, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)
