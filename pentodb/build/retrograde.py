"""Backs values up to a fixed point: a loss wins its parents; all children won is a loss."""

from collections.abc import Callable
from itertools import chain

from pentodb.build.classes import LAST_COUNTED_PLY, count_classes
from pentodb.game.bits import ply_of
from pentodb.game.cuts import last_moves
from pentodb.game.pieces import LETTERS
from pentodb.solve.batches import Finding
from pentodb.solve.buffer import Ledger
from pentodb.store.record import Origin, Record
from pentodb.store.store import Knowledge

MOST_BOOKMARKS = 500_000


class RetrogradeLedger(Ledger):
    """A ledger that tells `on_deduced` of each canonical state it proves without a search.

    Unless `enabled`, only `decide` deduces anything: that is for measuring what the rest saves.
    """

    def __init__(
        self, knowledge: Knowledge, on_deduced: Callable[[int], None], *, enabled: bool = True
    ) -> None:
        super().__init__(knowledge, retrograde_to=len(LETTERS) if enabled else -1)
        self._enabled = enabled
        self._on_deduced = on_deduced
        self._new_wins: set[int] = set()
        self._whole_plies = _whole_plies(knowledge)
        # Where a parent's first unknown child was. Going on from there reads each child about
        # twice in a whole build, where starting over would read it once for each sibling.
        self._bookmarks: dict[int, int] = {}

    def propagate(self) -> None:
        """Decides the parents of the wins entered since the last call, and then theirs."""
        canonical = self._symmetry.canonical
        while self._new_wins:
            wins, self._new_wins = self._new_wins, set()
            parents = {win ^ last for win in wins for last in last_moves(self.board, win)}
            for parent in set(map(canonical, parents)):
                self.decide(parent)

    def decide(self, state: int) -> bool:
        """Records the value of a state if its children settle it. Says whether it is known."""
        if self.get(state):
            return True
        state, _ = self._orient(state)
        placements = self.board.placements
        bookmark = self._bookmarks.pop(state, 0)
        winner = None
        # Once round the circle, so that a loss never rests on what a bookmark claims.
        for index in chain(range(bookmark, len(placements)), range(bookmark)):
            if (move := placements[index]) & state:
                continue
            child = self.get(state | move)
            if child is None:
                if len(self._bookmarks) >= MOST_BOOKMARKS:
                    self._bookmarks.clear()
                self._bookmarks[state] = index
                return False
            if child.move is None:
                winner = move
                break
        self.record(Finding(state, winner, 0), Origin.RETROGRADE)
        return True

    def _enter(self, record: Record) -> None:
        super()._enter(record)
        parents_open = ply_of(record.state) - 1 not in self._whole_plies
        if record.move is not None and parents_open and self._enabled:
            self._new_wins.add(record.state)
        if record.origin is Origin.RETROGRADE:
            self._on_deduced(self._orient(record.state)[0])


def _whole_plies(knowledge: Knowledge) -> set[int]:
    """Plies at which everything is known, so that no parent there needs a look."""
    tallies = [source.tally() for source in (knowledge.database, knowledge.book) if source]
    held = {
        ply: max((tally.positions(ply) for tally in tallies), default=0)
        for ply in range(LAST_COUNTED_PLY + 1)
    }
    return {ply for ply, n in held.items() if n and n == count_classes(knowledge.board, ply)}
