"""For the store's tests: true values of a small board, and ways to run the command."""

import json
import subprocess
import sys
from contextlib import closing
from functools import cache

import proofs
import pytest
from click.testing import CliRunner

from pentodb.cli.main import main
from pentodb.game.board import Board
from pentodb.store import book
from pentodb.store.record import Origin, Record
from pentodb.store.store import Knowledge

SMALL = Board(4, 5)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """An empty working folder, and no books but those that the test writes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(book, "FOLDER", tmp_path)


@cache
def winning_move(state):
    return next((m for m in SMALL.legal_moves(state) if not proofs.is_won(SMALL, state | m)), None)


@cache
def classes(ply):
    return tuple(sorted(proofs.classes(SMALL, 0, ply)))


def true_records(*plies):
    return [Record(s, winning_move(s), Origin.SEARCH) for ply in plies for s in classes(ply)]


def falsified(record):
    move = SMALL.legal_moves(record.state)[0] if record.move is None else None
    return record._replace(move=move)


def opened(path, board=None, book=False):
    return closing(Knowledge(path, board, book=book))


def make_database(path, records, board=SMALL):
    with opened(path, board) as knowledge:
        knowledge.add(records)
    return path


def stored(path):
    with opened(path) as knowledge:
        return {record.state: record.move for record in knowledge.database.records()}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def cli(*arguments, stdin=None):
    return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)


def cli_json(*arguments, stdin=None):
    result = cli(*arguments, "--json", stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def refusal(*arguments, code=2):
    result = cli(*arguments)
    assert result.exit_code == code, result.output
    return result.stderr


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
