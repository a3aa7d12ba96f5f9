"""`solve --certificate` and `verify --file`."""

import json
import lzma

import pytest

from tests.support.commands import cli, cli_json, refusal

OPENING = "L:d1a2b2c2d2"


@pytest.fixture
def proof(isolated, tmp_path):
    (answer,) = cli_json("solve", OPENING, "--board", "6x6", "--certificate", "proof.xz")
    assert answer["value"] == "loss"
    return tmp_path / "proof.xz"


def test_a_certificate_supplies_its_rules_and_position(proof):
    (report,) = cli_json("verify", "--file", proof)
    assert (report["source"], report["position"]) == ("certificate", OPENING)
    assert (report["ok"], report["value"]) == (True, "loss")
    shown = cli("verify", OPENING, "--board", "6x6", "--file", proof).stdout
    assert "board 6x6" in shown and shown.split()[-1] == "loss"


def test_it_does_not_pass_for_other_rules_or_another_position(proof):
    assert "board 6x6" in refusal("verify", "--file", proof, "--board", "8x8")
    assert "play normal" in refusal("verify", "--file", proof, "--board", "6x6", "--misere")
    assert OPENING in refusal("verify", "start", "--file", proof, "--board", "6x6")
    assert "checked whole" in refusal("verify", "--file", proof, "--length")


def test_a_false_or_cut_off_one_is_a_fault(proof):
    packed = proof.read_bytes()
    for bad in packed[:-30], lzma.compress(lzma.decompress(packed).replace(b"loss", b"win")):
        proof.write_bytes(bad)
        result = cli("verify", "--file", proof, "--json")
        assert (result.exit_code, json.loads(result.stdout)["value"]) == (1, None)
        assert cli("verify", "--file", proof).stdout.startswith("Not proved: ")


def test_a_compressed_export_is_still_an_export(proof):
    assert cli("export", "values.txt.xz", "--board", "6x6").exit_code == 0
    assert cli_json("verify", "--file", "values.txt.xz")[0]["source"] == "file"


@pytest.mark.parametrize("flags", [["--draws"], ["--time-limit", "1"], ["--file", "positions"]])
def test_what_cannot_go_with_it_is_refused(flags, isolated, tmp_path):
    assert flags[0] in refusal("solve", "--board", "5x5", "--certificate", "proof", *flags)
    assert not (tmp_path / "proof").exists()
