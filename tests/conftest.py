import signal

import pytest


@pytest.fixture(autouse=True)
def away_from_the_users_files(tmp_path_factory, monkeypatch):
    monkeypatch.delenv("PENTODB_DB", raising=False)
    monkeypatch.setenv("PENTODB_STATE", str(tmp_path_factory.mktemp("state")))


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_reaches_children():
    """A shell starts background jobs with SIGINT ignored, and their children would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
