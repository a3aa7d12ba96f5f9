"""What is known of each first move."""

from dataclasses import dataclass, replace

from pentodb.build.classes import count_classes
from pentodb.game.move import Move
from pentodb.game.rules import STANDARD
from pentodb.game.value import LOSS, UNKNOWN, WIN, Value, back_up
from pentodb.results import Result
from pentodb.solve.lookup import child_values
from pentodb.store.store import Store


@dataclass(frozen=True)
class Opening(Result):
    """A first move, which stands for `images` of them. `value` is for the first player.

    `refutations` are the replies known to win for the second player. They are all that there are
    only if `unknown_replies` is 0.
    """

    move: Move
    value: Value
    replies: int
    refutations: list[Move]
    unknown_replies: int
    images: int


class _Pairs:
    """All that is known of ply 2, read once: every opening asks about a thousand of them."""

    def __init__(self, store: Store) -> None:
        self._rules = store.rules
        self._lost: set[int] = set()
        self._known: set[int] = set()
        for holder in (store.book, store.database):
            for record in holder.records(2) if holder else ():
                self._known.add(record.state)
                if record.value is LOSS:
                    self._lost.update(self._rules.symmetry.images(record.state))
        self._complete = len(self._known) == count_classes(store.rules, 2)
        # Two moves cannot end the game on 8x8, so it is spared a count for every reply.
        self._may_end = store.rules is not STANDARD

    def value(self, state: int) -> Value:
        if state in self._lost:
            return LOSS
        if self._complete or (self._known and self._rules.symmetry.canonical(state) in self._known):
            return WIN
        return LOSS if self._may_end and not self._rules.count_legal(state) else UNKNOWN


def list_openings(store: Store) -> list[Opening]:
    """It reads all of ply 2, so the list is kept until the database changes."""
    store.require()
    version = ((database := store.database) and database.version(),)
    if store.openings_seen[0] != version:
        store.openings_seen = version, _list_openings(store)
    return [replace(o, refutations=list(o.refutations)) for o in store.openings_seen[1]]


def _list_openings(store: Store) -> list[Opening]:
    rules, pairs = store.rules, _Pairs(store)
    openings = []
    for move, implied in child_values(rules, 0, store.get(0), lambda _: UNKNOWN).items():
        if move != min(images := set(rules.symmetry.images(move))):
            continue
        replies = child_values(rules, move, store.get(move), pairs.value)
        value, _ = back_up(replies.items())
        value = (implied if value is UNKNOWN else value).opposite
        openings.append(
            Opening(
                move=rules.move_of(move),
                value=value,
                replies=len(replies),
                refutations=[rules.move_of(r) for r, after in replies.items() if after is LOSS],
                unknown_replies=0 if value is WIN else [*replies.values()].count(UNKNOWN),
                images=len(images),
            )
        )
    return openings
