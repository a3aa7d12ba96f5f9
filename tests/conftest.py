import signal

import pytest

from pentodb.store.shipped import atlas, book, tables
from tests.support.known import ROOT


@pytest.fixture(autouse=True)
def away_from_the_users_files(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))  # so that child processes find tests.support
    monkeypatch.delenv("PENTODB_DB", raising=False)
    monkeypatch.setenv("PENTODB_STATE", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_reaches_children():
    """A shell starts background jobs with SIGINT ignored, and their children would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def isolated(tmp_path, monkeypatch):
    """An empty working folder, and nothing shipped but what the test writes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(book, "FOLDER", tmp_path)
    monkeypatch.setattr(tables, "FOLDER", tmp_path / "parts")
    monkeypatch.setattr(atlas, "read_atlas", lambda _: {})
