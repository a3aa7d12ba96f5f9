"""What a build is asked to do, and the bookmark that lets it go on where it stopped."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pentodb.builder.lister import Lister, Place, Span
from pentodb.rules import Position
from pentodb.store.store import Store


@dataclass(frozen=True)
class Order:
    """`retrograde=False` is for benchmarks."""

    start: Position
    depth: int
    shard: tuple[int, int] = (1, 1)
    length: bool = False
    table: bool = False
    retrograde: bool = True

    @property
    def ply(self) -> int:
        return self.start.ply + self.depth

    @property
    def is_whole(self) -> bool:
        """Whether it is for all of a ply of the game."""
        return self.shard[1] == 1 and not self.start.ply


class Bookmark:
    """A note in the database, with how far each `Pass` of a build has come.

    It only saves time: without it, a build begins again and skips what is known. So it is dropped
    after a repair, which may have removed some of that.
    """

    def __init__(self, store: Store, order: Order) -> None:
        self._database = store.create()
        what = [order.start.state, order.depth, *order.shard, order.length, store.shipped]
        self._name, self._edits = f"building {json.dumps(what)}", self._database.edits()
        self._saved = self._database.get_note(self._name)
        note = json.loads(self._saved or "{}")
        self.table = order.table or note.get("table", False)
        holds = note.get("edits") == self._edits
        self.passes: dict[str, tuple[Place, int]] = note["passes"] if holds else {}

    def save(self, ended: bool = False) -> None:
        """All that the passes have done must be committed."""
        fields = {"table": self.table, "edits": self._edits, "passes": self.passes}
        if (note := None if ended else json.dumps(fields).encode()) != self._saved:
            self._database.set_note(self._name, note)
            self._saved = note


class Pass:
    """One walk through a ply. It begins where the bookmark says, and keeps that up to date."""

    def __init__(self, bookmark: Bookmark, name: str, lister: Lister) -> None:
        self._passes, self._name, self.lister = bookmark.passes, name, lister
        self.place, self.met = self._passes.get(name, ([lister.slots.start], 0))
        """Where this run begins, and how many positions have been listed, earlier runs included."""
        self.jobs_out: Counter[int] = Counter()
        """By a span's index in `begun`. The bookmark stays at the first one that has any."""
        self.begun: list[tuple[Place, int]] = []
        self.reached = 0  # the slot at which the span in hand ends

    def spans(self, longest: int, threads: int = 0) -> Iterator[Span]:
        for span in self.lister.spans(self.place, longest, threads):
            self._begin(span.place)
            self.met, self.reached = self.met + len(span.states), span.end
            yield span
        self._begin([self.lister.slots.stop])

    def _begin(self, place: Place) -> None:
        self.begun.append((place, self.met))
        self.move_bookmark()

    def move_bookmark(self) -> None:
        self.jobs_out = +self.jobs_out
        self._passes[self._name] = self.begun[min(self.jobs_out, default=-1)]
