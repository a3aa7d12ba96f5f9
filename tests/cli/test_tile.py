import json
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from pentodb.cli import tile as tile_command
from pentodb.cli.main import main
from tests.support.tilings import check_tiling


def run(*words, stdin=None):
    return CliRunner().invoke(main, ["tile", *map(str, words)], input=stdin)


def start(*words):
    command = [sys.executable, "-m", "pentodb", "tile", *words]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True)


def test_prints_grids_then_counts():
    *grids, counts = run("20", "--all").stdout.split("\n\n")
    assert counts == "distinct: 2\ntotal: 8\n"
    assert len(set(grids)) == 8
    for grid in grids:
        check_tiling(["." * 20] * 3, grid.split())


def test_counts_the_default_board():
    assert run("--count").stdout == "distinct: 2339\ntotal: 9356\n"


def test_leaving_pieces_out_after_a_game_and_on_a_sheet(tmp_path):
    result = run("5x4", "--leave-out", "--from", "a1b1c1d1e1", "--svg", tmp_path / "sheet.svg")
    *grids, counts = result.stdout.split("\n\n")
    assert counts == "distinct: 14\ntotal: 28\n"  # the 28 of 5x3, none of which has an I
    assert len(ElementTree.parse(tmp_path / "sheet.svg").findall("{*}g")) == len(grids)


def test_a_limit_says_that_it_cut_the_counts_short():
    assert "cut short by --limit 1" in run("3", "--limit", 1, "--count").stdout
    assert "cut short" not in run("3", "--limit", 2, "--count").stdout


def test_json_from_stdin():
    result = run("-", "--json", "--pieces", "x", stdin="\ufeff  #\r\n# # #\r\n  #")
    assert list(map(json.loads, result.stdout.splitlines())) == [
        {
            "grid": ["#X#", "XXX", "#X#"],
            "copies": 1,
            "pieces": [{"piece": "X", "cells": [[0, 1], [1, 0], [1, 1], [1, 2], [2, 1]]}],
        },
        {"distinct": 1, "total": 1, "complete": True},
    ]
    assert "read as spaced" in result.stderr


def test_from_a_position():
    result = run("--from", "N:d4e4f4c5d5", "--spare", "--limit", 1, "--json")
    board = ["........"] * 3 + ["..NN....", "...NNN.."] + ["........"] * 3
    check_tiling(board, json.loads(result.stdout.splitlines()[0])["grid"])


@pytest.mark.parametrize("words", [(), ("--count",)])
def test_a_sheet_holds_every_tiling_or_is_refused(words, tmp_path, monkeypatch):
    monkeypatch.setattr(tile_command, "MAX_ON_SHEET", 5)
    sheet = tmp_path / "sheet.svg"
    refused = run("4", "--svg", sheet, *words)
    assert (refused.exit_code, refused.stdout) == (2, "") and "give a --limit" in refused.stderr
    assert not sheet.exists()
    limited = "4", "--limit", 5, *words
    assert run(*limited, "--svg", sheet).stdout == run(*limited).stdout
    assert len(ElementTree.parse(sheet).findall("{*}g")) == 5


@pytest.mark.skipif(sys.platform == "win32", reason="cannot wait for a pipe")
@pytest.mark.parametrize(("text", "exit_code"), [(".....\n", 2), ("", 0)])
def test_a_piped_drawing_is_not_passed_over_for_the_default_board(text, exit_code):
    command = [sys.executable, "-m", "pentodb", "tile", "--limit", "1"]
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    assert result.returncode == exit_code and ("give - as BOARD" in result.stderr) == bool(text)


def test_bad_input_exits_with_2(tmp_path):
    for result, message in [
        (run("7x9"), "63 free cells"),
        (run("-", stdin=b"\xff\xfe."), "UTF-8"),
        (run("3", "--svg", tmp_path / "missing/sheet.svg"), "cannot write"),
    ]:
        assert (result.exit_code, result.stdout) == (2, "")
        assert message in result.stderr


def test_a_closed_pipe_ends_an_endless_run_quietly():
    run("3")  # compiles, so that the process has nothing to announce
    with start("8x8", "--spare") as process:
        try:
            assert len(process.stdout.readline()) == 9
            process.stdout.close()
            process.wait(60)
        finally:
            process.kill()
        assert process.stderr.read() == ""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_ends_an_endless_count(workers, tmp_path):
    drawing = tmp_path / "spaced.txt"
    drawing.write_text(". . . . . . . .\n" * 8)
    with start(str(drawing), "--spare", "--count", "--workers", workers) as process:
        try:
            # The note comes just before the search.
            assert any("spaced" in line for line in process.stderr)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.3)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
        assert process.stdout.read() == ""


def test_several_boards_are_solved_in_turn(tmp_path):
    boards = "Wide\n" + "11111\n" * 3 + "\n" + "1,1,1\n" * 5
    words = "-", "--pieces", "FPU"
    assert run(*words, "--count", stdin=boards).stdout == (
        "Board 1: Wide\ndistinct: 1\ntotal: 4\n\nBoard 2\ndistinct: 1\ntotal: 4\n"
    )
    printed = run(*words, "--json", "--svg", tmp_path / "sheet.svg", stdin=boards).stdout
    assert [
        (line["board"], line["title"], line.get("total") or len(line["grid"]))
        for line in map(json.loads, printed.splitlines())
    ] == [(1, "Wide", 3), (1, "Wide", 4), (2, "", 5), (2, "", 4)]
    assert len(ElementTree.parse(tmp_path / "sheet.svg").findall("{*}g")) == 2


def test_a_count_loads_neither_numpy_nor_numba():
    run("3")
    command = [sys.executable, "-X", "importtime", "-m", "pentodb", "tile", "3", "--count"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "tiling.bursts" in imports and "numpy" not in imports and "numba" not in imports
