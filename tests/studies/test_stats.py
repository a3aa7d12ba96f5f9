"""What `stats` prints for researchers, and for those who build in shards."""

import io
import re
import shlex

import polars
import pytest

from pentodb import Pentodb
from tests.support.commands import cli, cli_json, refusal
from tests.support.games import SMALL, SQUARE

pytestmark = pytest.mark.usefixtures("isolated")


def test_the_csv_has_the_fields_of_the_json_for_each_ply():
    with Pentodb("db", rules=SMALL, workers=1) as db:
        db.build(1, length=True), db.build(3, table=True)
    rows = polars.read_csv(io.StringIO(cli("stats", "--db", "db", "--csv").stdout)).to_dicts()
    plies = cli_json("stats", "--db", "db")[0]["plies"]
    assert len(rows) > 3 and sum(plies[1]["lengths"]) == plies[1]["classes"]
    for row, ply in zip(rows, plies, strict=True):
        lengths = {name: row.pop(name) for name in list(row) if name.startswith("plies_left_")}
        counts = {f"plies_left_{length}": n for length, n in enumerate(ply.pop("lengths"))}
        assert row == ply and lengths == dict.fromkeys(lengths, 0) | counts
    assert "not both" in refusal("stats", "--db", "db", "--csv", "--json")


@pytest.mark.parametrize("table", [False, True])
def test_the_missing_shard_is_named_with_a_command_that_finishes_the_build(table):
    for k in 1, 2, 4:
        with Pentodb(f"part{k}", rules=SQUARE, workers=1) as part:
            part.build(3, table=table, shard=(k, 4))
    cli_json("merge", "part1", "part2", "part4", "--db", "my db")
    [build] = cli_json("stats", "--db", "my db")[0]["unfinished"]
    assert (build["ply"], build["table"], build["missing_shards"]) == (3, table, ["3/4"])
    printed = cli("stats", "--db", "my db").stdout
    [command] = re.findall(r"of ply 3, which lacks 1 shard: 3/4.\n`pentodb (.*)`", printed)
    assert cli_json(*shlex.split(command), "--workers", 1)[0]["complete"]
    assert "Unfinished" not in cli("stats", "--db", "my db").stdout
