import pytest


@pytest.fixture(autouse=True)
def away_from_the_users_files(tmp_path_factory, monkeypatch):
    monkeypatch.delenv("PENTODB_DB", raising=False)
    monkeypatch.setenv("PENTODB_STATE", str(tmp_path_factory.mktemp("state")))
