"""The draft, against plain minimax of the picking and of each game."""

from itertools import combinations

import pytest

from pentodb import InputError, Pentodb, Rules, Stop, Stopped
from tests.support.commands import cli, cli_json
from tests.support.games import best_play

RANK = ["loss", "draw", "win"]


def picking(rules, picker_places, mine=(), theirs=()):
    left = [piece.name for piece in rules.pieces if piece.name not in mine + theirs]
    if not left:
        hands = Rules(**rules.arguments, hands=mine if picker_places == "first" else theirs)
        rank = RANK.index(best_play(hands, 0)[0])
        return rank if picker_places == "first" else 2 - rank
    if len(mine) == len(theirs):
        return max(picking(rules, picker_places, (*mine, name), theirs) for name in left)
    return min(picking(rules, picker_places, mine, (*theirs, name)) for name in left)


@pytest.mark.parametrize(
    "rules",
    [Rules("4x5", pieces="ILNPUY"), Rules("4x4", pieces="3:L,4:LOT", draws=True)],
    ids=str,
)
def test_splits_and_picks_equal_minimax(tmp_path, rules):
    with Pentodb(tmp_path, rules=rules) as db:
        *splits, first, second = db.draft()
    names = [piece.name for piece in rules.pieces]
    hands = [Rules(**rules.arguments, hands=split.first).hands for split in splits]
    assert [hand[0] for hand in hands] == list(combinations(names, len(names) // 2))
    for split, hand in zip(splits, hands, strict=True):
        assert Rules(**rules.arguments, hands=split.second).hands == hand[::-1]
        assert split.value == best_play(Rules(**rules.arguments, hands=split.first), 0)[0]
    assert len({split.value for split in splits}) > 1
    for result, places in (first, "first"), (second, "second"):
        ranks = {name: picking(rules, places, (name,)) for name in names}
        best = max(ranks.values())
        picks = [name for name in names if ranks[name] == best]
        assert result.to_dict() == {"picker_places": places, "value": RANK[best], "picks": picks}


def test_a_stopped_draft_keeps_its_splits_and_goes_on(tmp_path):
    stop = Stop()
    with Pentodb(tmp_path, rules=Rules("4x5", pieces="LNPU")) as db:
        results = db.draft(stop=stop)
        kept = [next(results), next(results)]
        stop.set()
        with pytest.raises(Stopped):
            next(results)
    with Pentodb(tmp_path) as db:
        splits = list(db.draft())[:-2]
    assert [split.source for split in splits] == ["database"] * 2 + ["search"] * 4
    assert [split.value for split in splits[:2]] == [split.value for split in kept]
    assert Pentodb(tmp_path / "draft" / "LN").query().value == kept[0].value


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"hands": "FIL"}, "must name none"),
        ({"pieces": "FIL"}, "an even number of pieces, up to 14, not 3"),
        ({"pieces": "pentominoes,4:ILOT"}, "up to 14, not 16"),
    ],
)
def test_rules_that_cannot_be_drafted(tmp_path, arguments, message):
    with pytest.raises(InputError, match=message):
        Pentodb(tmp_path, rules=Rules(**arguments)).draft()


def test_the_command_prints_each_split_and_then_the_picking(tmp_path):
    flags = "draft", "--db", tmp_path, "--board", "4x5", "--pieces", "ILNPUY"
    *splits, first, second = cli_json(*flags)
    assert (len(splits), splits[0]["first"], splits[0]["second"]) == (20, "ILN", "PUY")
    assert (first["picker_places"], second["picker_places"]) == ("first", "second")
    wins = sum(split["value"] == "win" for split in splits)
    assert f"Of 20 splits, the player who places first wins {wins}," in cli(*flags).stdout
