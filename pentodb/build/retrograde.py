"""Backs values up to a fixed point: a loss wins its parents; all children won is a loss."""

from collections.abc import Callable, Iterator

from pentodb.build.classes import LAST_COUNTED_PLY, count_classes
from pentodb.game.bits import ply_of
from pentodb.game.value import UNKNOWN, WIN, Value, back_up
from pentodb.solve.buffer import WriteBuffer
from pentodb.store.record import Origin, Record
from pentodb.store.store import Store, value_of

MOST_BOOKMARKS = 500_000


class RetrogradeBuffer(WriteBuffer):
    """A write buffer that tells `on_deduced` of each canonical state it proves without a search.

    Unless `enabled`, only `decide` deduces anything: that is for measuring what the rest saves.
    """

    def __init__(
        self, store: Store, on_deduced: Callable[[int], None], *, enabled: bool = True
    ) -> None:
        super().__init__(store, retrograde_to=store.rules.longest_game if enabled else -1)
        self._enabled = enabled
        self._on_deduced = on_deduced
        self._new_wins: set[int] = set()
        self._whole_plies = _whole_plies(store)
        # Where a parent's first unknown child was. Going on from there reads each child about
        # twice in a whole build, where starting over would read it once for each sibling.
        self._bookmarks: dict[int, int] = {}

    def propagate(self) -> None:
        """Decides the parents of the wins entered since the last call, and then theirs."""
        canonical = self.rules.symmetry.canonical
        while self._new_wins:
            wins, self._new_wins = self._new_wins, set()
            parents = {win ^ last for win in wins for last in self.rules.last_moves(win)}
            for parent in set(map(canonical, parents)):
                self.decide(parent)

    def decide(self, state: int) -> bool:
        """Enters a canonical state's value if its children settle it. Says whether it is known."""
        if self.get(state):
            return True
        value, move = back_up(self._children(state))
        if value is not UNKNOWN:
            self.add(Record(state, value, move, Origin.RETROGRADE))
        return value is not UNKNOWN

    def _children(self, state: int) -> Iterator[tuple[int, Value]]:
        """Up to the first unknown one. Once round the circle, so no loss rests on a bookmark."""
        moves, bookmark = self.rules.legal(state), self._bookmarks.pop(state, 0)
        for index in range(bookmark - len(moves), bookmark):
            value = value_of(self.get(state | moves[index]))
            yield moves[index], value
            if value is UNKNOWN:
                if len(self._bookmarks) >= MOST_BOOKMARKS:
                    self._bookmarks.clear()
                self._bookmarks[state] = index % len(moves)
                return

    def _enter(self, record: Record) -> Record:
        record = super()._enter(record)
        parents_open = ply_of(record.state) - 1 not in self._whole_plies
        if record.value is WIN and parents_open and self._enabled:
            self._new_wins.add(record.state)
        if record.origin is Origin.RETROGRADE:
            self._on_deduced(record.state)
        return record


def _whole_plies(store: Store) -> set[int]:
    """Plies at which everything is known, so that no parent there needs a look."""
    tallies = [source.tally() for source in (store.database, store.book) if source]
    held = {
        ply: max((tally.positions(ply) for tally in tallies), default=0)
        for ply in range(LAST_COUNTED_PLY + 1)
    }
    return {ply for ply, n in held.items() if n and n == count_classes(store.rules, ply)}
