"""The command that a refusal suggests works."""

import re
import shlex

import pytest

from pentodb import Value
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
