"""The compiled side of `Frontier`."""

from typing import Any

from pentodb.builder.frontier import AT, BLOCK, DEPTH, Walk
from pentodb.game.arrays import words as state
from pentodb.game.arrays.lookups import TURNS, Lookups
from pentodb.game.arrays.words import CUT, IMAGES, MOST_PIECES, WALK, WORDS, compare
from pentodb.native.arguments import Column, Matrix
from pentodb.native.functions import compiled, entry, inlined
from pentodb.native.memory import address_of, row_of, scratch, words

_LEVELS = (MOST_PIECES + 1) * IMAGES


@inlined
def _image(images: Any, turn: int) -> Any:
    return words(address_of(images) + 8 * WORDS * turn)


@compiled
def _cut_from(lookups: Any, start: Any, image: Any, cuts: Any) -> bool:
    """Whether a game leads from the start to an image. `cuts` then holds the first."""
    if not state.contains(image, start):
        return False
    state.start_cuts(cuts, image)
    state.toggle(cuts, start)
    return state.next_cut(lookups, cuts)


@compiled
def _owner(lookups: Any, start: Any, images: Any, cuts: Any) -> int:
    """The least image that a game from the start leads to, or -1. `cuts` then holds that game."""
    tried = 0
    while tried != (1 << TURNS) - 1:
        least = -1
        for turn in range(TURNS):
            if not tried >> turn & 1 and (least < 0 or compare(images, turn, least) < 0):
                least = turn
        if _cut_from(lookups, start, _image(images, least), cuts):
            return least
        tried |= 1 << least
    return -1


@inlined
def _is_owner(lookups: Any, walk: Any, cursor: Any, images: Any, cuts: Any) -> bool:
    for turn in range(1, TURNS):
        if walk.fixing >> turn & 1 and compare(images, turn, 0) < 0:
            return False
    if not state.fits_the_hands(lookups, images):
        return False
    if compare(images, _owner(lookups, row_of(walk.start, 0), images, cuts), 0):
        return False
    for depth in range(walk.depth):
        played = False
        for other in range(walk.depth):
            played |= cuts[CUT + depth] == walk.moves[cursor[AT + other]]
        if not played:
            return False
    return True


@inlined
def _play(lookups: Any, before: Any, move: int, after: Any) -> None:
    for turn in range(TURNS):
        image = row_of(lookups.placements, row_of(lookups.turned_moves, turn)[move])
        for word in range(WORDS):
            after[turn * WORDS + word] = before[turn * WORDS + word] | image[word]


@entry
def advance(
    lookups: Lookups, walk: Walk, cursor: Column, found: Matrix, enough: int, steps: int
) -> int:
    """Writes states, each with its block's place. Returns how many.

    It stops between blocks once it has `enough`; and anywhere after `steps`, or when out of room.
    `cursor` holds the place, the depth, and the move being tried at each depth.
    """
    levels, cuts, count = scratch(_LEVELS), scratch(WALK), 0
    state.write_images(lookups, row_of(walk.start, 0), levels)
    for depth in range(cursor[DEPTH]):
        before = _image(levels, TURNS * depth)
        _play(lookups, before, walk.moves[cursor[AT + depth]], _image(before, TURNS))
    depth, total = cursor[DEPTH], len(walk.moves)
    while steps > 0 and count < len(found):
        if depth < 0:
            if count >= enough or cursor[BLOCK] + 1 == walk.blocks:
                break
            cursor[BLOCK] += 1
            depth, cursor[AT] = 0, -1
        before, index, end = _image(levels, TURNS * depth), cursor[AT + depth] + 1, total
        if depth < walk.shared:
            code = (walk.first + cursor[BLOCK]) % walk.blocks * walk.stride % walk.blocks
            only = code // total if depth else code % total
            index, end = max(index, only), only + 1
        while index < end and state.clashes(before, row_of(walk.placements, index)):
            index += 1
        steps -= 1
        if index >= end:
            depth -= 1
            continue
        cursor[AT + depth], after = index, _image(before, TURNS)
        _play(lookups, before, walk.moves[index], after)
        if depth + 1 < walk.depth:
            depth += 1
            cursor[AT + depth] = index
        elif _is_owner(lookups, walk, cursor, after, cuts):
            state.copy(_image(after, state.least_image(after)), row_of(found, count))
            found[count, WORDS] = cursor[BLOCK]
            count += 1
    cursor[DEPTH] = depth
    return count


@entry
def first_moves(lookups: Lookups, walk: Walk, rows: Matrix, moves: Matrix) -> int:
    """The two least moves of each state's owner, or -1 if it has none."""
    images, cuts = scratch(IMAGES), scratch(WALK)
    for row in range(len(rows)):
        state.write_images(lookups, row_of(rows, row), images)
        least = second = -1
        if _owner(lookups, row_of(walk.start, 0), images, cuts) >= 0:
            least = second = len(lookups.placements)
            for depth in range(cuts[state.DEPTH]):
                move = cuts[CUT + depth]
                least, second = min(least, move), min(second, max(least, move))
        moves[row, 0], moves[row, 1] = least, second
    return 0
