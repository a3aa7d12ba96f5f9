"""Pages as bytes."""

import random
import zlib

import pytest

from pentodb.tables.packing import SLOTS, Page, planes_of


def random_page(known, lost, drawn):
    """Each argument is a share: of the slots, of the known ones, and of those not lost."""
    chance = random.Random(1)
    known, lost, drawn = (
        sum((chance.random() < share) << slot for slot in range(SLOTS))
        for share in (known, lost, drawn)
    )
    return Page(known, known & lost, known & drawn & ~lost)


@pytest.mark.parametrize("known", [0, 0.01, 0.5, 1])
@pytest.mark.parametrize(("lost", "drawn"), [(0, 0), (1, 0), (0, 1), (0.125, 0), (0.5, 0.5)])
def test_a_page_comes_back_as_it_was(known, lost, drawn):
    page = random_page(known, lost, drawn)
    assert Page.unpacked(page.packed()) == page


def test_a_page_like_those_of_ply_3_is_smaller_than_plain_deflate_makes_it():
    page = random_page(known=0.99, lost=0.125, drawn=0)
    plain = zlib.compress(planes_of(page.packed()), wbits=-15)
    assert len(page.packed()) < len(plain)
    assert Page.unpacked(plain) == page  # as some shipped parts are packed
