"""Programs written against a release keep working: whatever it offered is still offered."""

from pathlib import Path

from tests.release import surface


def test_every_name_argument_flag_field_and_route_of_each_release_is_still_there():
    pinned = {
        fact
        for release in Path(__file__).parent.glob("surface-*.txt")
        for fact in release.read_text(encoding="utf-8").splitlines()
    }
    assert {fact.split()[0] for fact in pinned} == {"python", "command", "json", "route"}
    assert sorted(pinned - surface.facts()) == []
