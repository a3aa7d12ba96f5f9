"""The positions that one core visits: a change in how the search behaves shows here.

A commit that means to change the search changes these numbers, and says so.
"""

import pytest

from pentodb import Pentodb, Rules
from pentodb.solve.kernel import kernel_for
from tests.support.databases import search
from tests.support.known import known

POSITIONS = [row.position for row in known("benchmark.tsv")[::10]]


def nodes_by_ply(db):
    return {ply.ply: ply.nodes for ply in db.stats().plies if ply.nodes}


def test_positions_side_by_side(tmp_path):
    with Pentodb(tmp_path, book=False, workers=1) as db:
        list(db.solve_many(POSITIONS))
        assert nodes_by_ply(db) == {2: 1_663_491, 3: 1_050_288, 4: 10_320}


def test_positions_one_at_a_time(tmp_path):
    with Pentodb(tmp_path, book=False, workers=1) as db:
        for position in POSITIONS:
            db.solve(position)
        assert nodes_by_ply(db) == {2: 1_884_655, 3: 1_074_507, 4: 10_766}


@pytest.mark.parametrize(("board", "nodes"), [("6x6", 220_196), ("5x7", 1_377)])
def test_an_empty_board(board, nodes):
    assert search(kernel_for(Rules(board)), 0).nodes == nodes
