import shlex
from itertools import product

import pytest

from pentodb import Pentodb
from pentodb.builder.unfinished import unfinished_builds
from tests.support.commands import cli_json
from tests.support.games import SMALL, SQUARE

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
    ("how", "way"),
    [
        *product([{}, {"table": True}], ["merge", "tsv", "table"]),
        *product([{"start": "I:a1a2a3a4a5", "length": True}], ["merge", "tsv"]),
    ],
)
def test_the_shards_that_are_missing_are_named_whatever_the_size_of_the_ply(how, way):
    def bring(k):
        with Pentodb(f"part{k}", rules=SMALL, workers=1) as part:
            part.build(2, shard=(k, 4), **how)
            if way == "merge" or not part.stats().positions:  # an empty shard has no export
                db.merge(f"part{k}")
            else:
                part.export_to(f"part.{way}", ply=2 if way == "table" else None)
                db.import_from(f"part.{way}", trust=True)

    with Pentodb("db", rules=SMALL, workers=1) as db:
        for done, missing in ([1, 2], ["3/4", "4/4"]), ([4], ["3/4"]), ([3], []):
            list(map(bring, done))
            [build] = unfinished_builds(db._store)
            assert (build.missing_shards, build.table) == (missing, 2 in db._store.tables.plies())
        finish(db, build)
        if "start" not in how:
            bring(1)
            assert unfinished_builds(db._store) == []


def test_a_shard_that_ran_out_of_time_is_finished_first_and_then_the_rest():
    with Pentodb("db", rules=SQUARE, book=False) as db:
        assert not db.build(2, time_limit=1e-9, shard=(2, 3)).complete
        [build] = unfinished_builds(db._store)
        assert cli_json(*shlex.split(build.command)[1:])[0]["complete"]
        [build] = unfinished_builds(db._store)
        assert build.missing_shards == ["1/3", "3/3"]
        finish(db, build)


@pytest.mark.parametrize("how", [{"table": True}, {"start": "I:a3b3c3d3e3", "length": True}])
def test_a_build_that_ran_out_of_time_gives_its_command(how):
    with Pentodb("db", rules=SQUARE, book=False) as db:
        assert not db.build(2, time_limit=1e-9, **how).complete
        [build] = unfinished_builds(db._store)
        finish(db, build)
