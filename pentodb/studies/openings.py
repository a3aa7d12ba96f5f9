"""What is known of each first move."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress

from pentodb.builder.classes import count_classes, is_countable
from pentodb.game.move import Move
from pentodb.game.value import CODES, DRAW, LOSS, UNKNOWN, VALUES, WIN, WON, Value
from pentodb.records.score import Score, best_of
from pentodb.results import Result
from pentodb.rules import Rules
from pentodb.solve.answers import move_value
from pentodb.solve.lookup import child_values, find
from pentodb.store.sources import Known
from pentodb.store.store import Store


@dataclass(frozen=True)
class Opening(Result):
    """A first move, which stands for `images` of them. `value` is for the first player.

    `refutations` are the replies known to win for the second player. They are all that there are
    only if `unknown_replies` is 0. `plies_left` is the length of best play, this move included.
    """

    move: Move
    value: Value
    replies: int
    refutations: list[Move]
    unknown_replies: int
    images: int
    plies_left: int | None = None


class _Pairs:
    """What is known of ply 2. A large board has too many pairs to ask about each."""

    def __init__(self, store: Store, openings: set[int]) -> None:
        self._rules, self._openings = store.rules, openings
        self.after: defaultdict[int, dict[int, Value]] = defaultdict(dict)
        """By opening and reply. If `complete`, the pairs that are left out are won."""
        parts = list(store.records(2))
        count = sum(map(len, parts))
        self.complete = is_countable(store.rules, 2) and count == count_classes(store.rules, 2)
        for records in parts:
            for record in records[records.value != WON] if self.complete else records:
                self.enter(record.state, record.value)
        if not self.complete:
            for opening, reply in _endings(store.rules, openings):
                self.after[opening][reply] = store.rules.value_at_end(2)

    def enter(self, pair: int, value: Value) -> None:
        for cut in self._rules.cuts(pair):
            for one, other in zip(*map(self._rules.symmetry.images, cut), strict=True):
                if one in self._openings:
                    self.after[one][other] = value
                if other in self._openings:
                    self.after[other][one] = value


def _endings(rules: Rules, openings: set[int]) -> Iterator[tuple[int, int]]:
    """Each opening, with each reply after which no third move fits.

    A set of replies is a number with a byte for each placement, so that `&` intersects two.
    """
    replies_to = cache(lambda move: int.from_bytes(rules.legal_flags(move)))
    thirds = rules.legal(0)
    random.Random(0).shuffle(thirds)  # a few that lie far apart leave a move after any reply
    for opening in openings:
        replies = int.from_bytes(rules.legal_flags(opening))
        for third in thirds:
            if not (third & opening or (replies := replies & ~replies_to(third))):
                break
        else:
            flags = replies.to_bytes(len(rules.placements))
            yield from ((opening, reply) for reply in compress(rules.placements, flags))


def list_openings(store: Store) -> list[Opening]:
    """It reads all of ply 2, so the list is kept until the database changes."""
    store.require()
    version = ((database := store.database) and database.version(),)
    if store.openings_seen[0] != version:
        store.openings_seen = version, _list_openings(store)
    return [replace(o, refutations=list(o.refutations)) for o in store.openings_seen[1]]


def _list_openings(store: Store) -> list[Opening]:
    rules = store.rules
    implied = child_values(rules, 0, store.get(0), lambda _: UNKNOWN)
    known = {move: find(store, move) for move in implied if move == rules.symmetry.canonical(move)}
    pairs = _Pairs(store, set(known))
    for move, own in known.items():
        if own and own.move:
            pairs.enter(move | own.move, own.value.opposite)
    return [_opening(rules, move, own, implied[move], pairs) for move, own in known.items()]


def _opening(
    rules: Rules, move: int, known: Known | None, implied: Value, pairs: _Pairs
) -> Opening:
    after, replies = pairs.after[move], rules.count_legal(move)
    unknown = 0 if pairs.complete else replies - len(after)
    if known is None:
        children = {*after.values(), UNKNOWN if unknown else WIN}
        value = VALUES[best_of(-Score.of(CODES[child]) for child in children).value]
        known = Known(implied if value is UNKNOWN else value, None, "")
    entry = move_value(rules, move, known, replies)
    refuting = (reply for reply, value in after.items() if value is LOSS)
    return Opening(
        move=entry.move,
        value=entry.value,
        replies=entry.replies,
        refutations=list(
            map(rules.move_of, sorted(refuting, key=rules.placement_index.__getitem__))
        ),
        unknown_replies=0 if entry.value in (WIN, DRAW) else unknown,
        images=len(set(rules.symmetry.images(move))),
        plies_left=entry.plies_left,
    )
