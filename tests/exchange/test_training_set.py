"""`Rules.canonical`, and the manual's example of a set that does not leak."""

import doctest

import numpy as np
import pytest

from pentodb import InputError, Rules
from tests.support.known import DOCS
from tests.support.variants import DRAWISH, EVERYTHING


@pytest.mark.parametrize("rules", [Rules(), Rules("5x4"), DRAWISH, EVERYTHING], ids=str)
def test_all_images_of_a_position_have_one_canonical_form(rules):
    games = rules.unpack(rules.sample(2, 50, seed=1))
    expected = rules.pack(game.canonical() for game in games)
    for image_of in rules.action_symmetries:
        batch = rules.pack(["start"] * len(games))
        for moves in zip(*(game.moves for game in games), strict=True):
            batch = rules.step(batch, image_of[[rules.actions.index(move) for move in moves]])
        before = batch.copy()
        assert np.array_equal(rules.canonical(batch), expected) and np.array_equal(batch, before)
    assert rules.canonical(expected[:0]).shape == (0, rules.words)
    with pytest.raises(InputError, match="row 0 .* no position"):
        rules.canonical(expected[:1] & np.array([0, 2**64 - 1], np.uint64))


def test_no_image_in_the_examples_training_set_is_in_its_test_set(isolated):
    page = (DOCS / "data.md").read_text(encoding="utf-8")
    example = doctest.DocTestParser().get_doctest(page, {}, "data.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(example, clear_globs=False)
    assert attempted and not failed

    def rows(covered, used):
        return {
            board.tobytes() + pieces.tobytes() for board, pieces in zip(covered, used, strict=True)
        }

    names = example.globs
    trained = set().union(*(rows(covered, names["used"]) for covered in names["images"]))
    tested = rows(*names["rules"].planes(names["batch"][names["test"]]))
    assert len(trained) > 7 * 320 and len(tested) == 80 and not trained & tested
