import shlex

import pytest

from pentodb import Pentodb
from pentodb.builder.unfinished import unfinished_builds
from tests.support.commands import cli_json
from tests.support.games import SQUARE

pytestmark = pytest.mark.usefixtures("isolated")


def finish(db, build):
    assert cli_json(*shlex.split(build.command)[1:])[0]["complete"]
    assert unfinished_builds(db._store) == []


@pytest.mark.parametrize(("done", "missing"), [([1, 2, 4], ["3/4"]), ([2], ["1/4", "3/4", "4/4"])])
@pytest.mark.parametrize("how", ["merge", "import"])
def test_the_missing_shards_of_a_table_are_named(done, missing, how):
    for k in done:
        with Pentodb(f"part{k}", rules=SQUARE) as part:
            part.build(3, table=True, shard=(k, 4))
            part.export_to(f"{k}.table", ply=3)
    with Pentodb("all of it", rules=SQUARE) as db:
        assert unfinished_builds(db._store) == []
        if how == "merge":
            db.merge(*(f"part{k}" for k in done))
        else:
            db.import_from(*(f"{k}.table" for k in done), trust=True)
        [build] = unfinished_builds(db._store)
        assert (build.ply, build.table, build.missing_shards) == (3, True, missing)
        finish(db, build)


@pytest.mark.parametrize(
    "how", [{"table": True}, {"shard": (2, 3)}, {"start": "I:a3b3c3d3e3", "length": True}]
)
def test_a_build_that_ran_out_of_time_gives_its_command(how):
    with Pentodb("db", rules=SQUARE, book=False) as db:
        assert not db.build(2, time_limit=1e-9, **how).complete
        [build] = unfinished_builds(db._store)
        finish(db, build)
