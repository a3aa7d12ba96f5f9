"""A database's map may land between the parts of compiled code, and push them over 2 GiB apart."""

import json

from pentodb import Pentodb
from tests.support.commands import python
from tests.support.known import known
from tests.support.large_files import stretch


def test_a_fresh_process_searches_beside_a_large_database(tmp_path):
    first, second = [row for row in known("benchmark.tsv") if row.position.ply == 4][:2]
    with Pentodb(tmp_path) as db:
        db.solve(first.position)
    stretch(tmp_path, 2.1)
    run = python("-m", "pentodb", "solve", second.position, "--db", tmp_path, "--json")
    assert run.returncode == 0, run.stderr
    answer = json.loads(run.stdout)
    assert (answer["source"], answer["value"]) == ("search", "win" if second.won else "loss")
