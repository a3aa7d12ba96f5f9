"""What a command leaves out, it says; and the command that it suggests works."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from pentodb import Pentodb, Rules, Value
from pentodb.store.shipped import atlas
from tests.support.commands import cli, cli_json, refusal


@pytest.mark.parametrize("seconds", [0, atlas.COSTLY_SECONDS])
def test_the_advice_for_a_proof_that_only_the_atlas_knows_works(isolated, monkeypatch, seconds):
    entry = atlas.Entry("4x5", Value.WIN, "F:a2b2b3c3b4", seconds, "")
    monkeypatch.setattr(atlas, "read_atlas", lambda _: {"4x5": entry})
    export = "export", "x.tsv", "--proof", "start", "--board", "4x5"
    [advice] = re.findall("`pentodb (.*)`", refusal(*export))
    assert cli(*shlex.split(advice)).exit_code == 0
    assert cli_json(*export)[0]["positions"] > 2


@pytest.mark.parametrize(
    "words", ["stats --db a", "verify --db a", "export x --db a", "merge a --db b"]
)
def test_a_command_says_how_to_cover_a_drafts_splits(isolated, caplog, words):
    list(Pentodb("a", rules=Rules("4x5", pieces="LP")).draft())
    assert cli(*words.split()).exit_code == 0
    assert "leaves out the draft" in caplog.text and "2 splits" in caplog.text
    if words.startswith("merge"):
        path = {"PATH": f"{os.path.dirname(sys.executable)}:{os.defpath}"}
        subprocess.run(
            caplog.messages[0].split("\n")[1], shell=True, env=os.environ | path, check=True
        )
        splits = list(Pentodb("b").draft())[:2]
        assert [split.source for split in splits] == ["database"] * 2
