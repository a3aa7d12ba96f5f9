"""What is known of each first move."""

from dataclasses import dataclass, replace

from pentodb.build.classes import count_classes
from pentodb.game.move import Move
from pentodb.game.rules import STANDARD
from pentodb.game.value import CODES, DRAW, LOSS, UNKNOWN, WIN, Value, back_up
from pentodb.results import Result
from pentodb.solve.lookup import child_values
from pentodb.store.bulk_store import BulkStore
from pentodb.store.store import Store
from pentodb.store.tables import VALUE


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
        self._others: dict[int, Value] = {}  # all that are known and not won, in every orientation
        stored, count = BulkStore(store), 0
        tables = list(stored.tables(2))
        for table in tables:
            count += len(table)
            for value in (LOSS, DRAW):
                for state in stored.arrays.states(table[table[:, VALUE] == CODES[value]]):
                    self._others |= dict.fromkeys(self._rules.symmetry.images(state), value)
        self._complete = count == count_classes(store.rules, 2)
        partial = () if self._complete else tables
        self._known = {state for table in partial for state in stored.arrays.states(table)}
        # Two moves cannot end the game on 8x8, so it is spared a count for every reply.
        self._may_end = store.rules is not STANDARD

    def value(self, state: int) -> Value:
        if state in self._others:
            return self._others[state]
        if self._complete or (self._known and self._rules.symmetry.canonical(state) in self._known):
            return WIN
        over = self._may_end and not self._rules.count_legal(state)
        return self._rules.value_at_end(2) if over else UNKNOWN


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
