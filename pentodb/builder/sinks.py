"""Where the values of a ply go: into records, or into a table."""

import time

import numpy as np

from pentodb.builder.classes import most_held
from pentodb.builder.order import Pass
from pentodb.builder.report import Counts
from pentodb.errors import ConflictError
from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.records.arrays import OPEN, VALUES, WON, Records
from pentodb.records.record import Origin
from pentodb.solve.buffer import WriteBuffer
from pentodb.store.lmdb.tables import add_pages
from pentodb.tables.numbering import NO_SLOT, SLOTS_AT_ONCE
from pentodb.tables.packing import Page
from pentodb.tables.page_arrays import Values, page_of, values_in

_SAVE_ALL_SECONDS = 60
_PAGES_AT_ONCE = 64


class Sink:
    """Records go to the write buffer. Beside it, a byte for each slot has the values met so far."""

    longest_span = SLOTS_AT_ONCE
    steps_pay_from = 0.0  # seconds a search; a quicker one costs less than its retrograde step

    def __init__(self, buffer: WriteBuffer, walk: Pass, length: bool) -> None:
        self.buffer, self.walk, self.length = buffer, walk, length
        self._store, self._numbers = buffer.stored, walk.lister.numbers
        self.counts = Counts(earlier=walk.met)
        # Each value is kept with the bits of OPEN flipped, so that untouched memory is all open.
        # The last byte is for NO_SLOT, and stays open.
        self._bytes = np.zeros(self._numbers.size * walk.lister.is_numbered + 1, np.int8)

    def is_open(self, slots: Numbers) -> Flags:
        return self._bytes[slots] == 0

    def unknown(self, states: Numbers, slots: Numbers) -> tuple[Records, Numbers]:
        """Enters what any source knows of some positions. Returns the others."""
        states, slots = states[is_open := self.is_open(slots)], slots[is_open]
        found = self._find(states, slots)
        is_done, found.nodes = found.is_exact if self.length else found.is_known, 0
        # Without slots, only its origin tells what retrograde steps have settled.
        steps = int((is_done & (slots == NO_SLOT) & (found.origin == Origin.RETROGRADE)).sum())
        self.counts.retrograde += steps
        self.counts.earlier += len(self.enter(slots[is_done], found.value[is_done])) - steps
        return found[~is_done], slots[~is_done]

    def _find(self, states: Numbers, slots: Numbers) -> Records:
        return self.buffer.find_stored(states)

    def enter(self, slots: Numbers, values: Numbers | int) -> Numbers:
        """Returns the slots that were open."""
        held = self._bytes[slots]
        given = np.broadcast_to(values ^ OPEN, slots.shape).astype(np.int8)
        for row in np.flatnonzero((held != 0) & (held != given))[:1]:
            [state] = self.buffer.arrays.states(
                self._numbers.listing(slots[row], slots[row] + 1)[0]
            )
            raise ConflictError(
                f"{self._store.rules.describe(state)} is found to be a {VALUES[given[row] ^ OPEN]} "
                f"and a {VALUES[held[row] ^ OPEN]}; check the database with "
                "`pentodb verify --level proof`"
            )
        self._bytes[slots], self._bytes[NO_SLOT] = given, 0
        return slots[held == 0]

    def enter_wins(self, slots: Numbers) -> int:
        """They may lie anywhere in the ply. Returns how many were this run's to settle."""
        new = np.unique(self.enter(slots, WON))
        return int((self.walk.lister.is_in_shard(new) & (new >= self.walk.place[0])).sum())

    def keep(self, records: Records) -> None:
        """Keeps what `enter` does not: moves, lengths, and what follows for other plies."""
        self.buffer.add(records)

    def save(self, everything: bool) -> int:
        """Commits the values that are not in the write buffer. Returns how many were new."""
        return 0


class TableSink(Sink):
    """The bytes are the table. It takes a copy of what other sources know, so as to be whole."""

    longest_span = 1 << 21  # so that a block is whole, and all its searches share their proofs
    steps_pay_from = 4e-6

    def __init__(self, buffer: WriteBuffer, walk: Pass, positions: int) -> None:
        super().__init__(buffer, walk, False)
        store, self._ply, self._positions = self._store, self._numbers.ply, positions
        self._unsaved = np.zeros(len(self._numbers.keys), np.bool_)
        self._saved_all_at, self._saved = time.monotonic(), 0
        self._is_alone = not most_held(
            [store.database, store.book, store.shipped_tables], self._ply
        )
        add_pages(store.create(), self._ply, positions, {})
        for start in range(walk.place[0], stop := walk.lister.slots.stop, SLOTS_AT_ONCE):
            stored = self._stored(start, end := min(start + SLOTS_AT_ONCE, stop))
            if known := int(np.count_nonzero(stored != OPEN)):
                self._bytes[start:end] = stored ^ np.int8(OPEN)
                self.counts.earlier += known

    def _stored(self, start: int, end: int) -> Values:
        numbers, tables = self._numbers, self._store.tables
        if tables.totals()[self._ply].known == self._saved:  # it has only this run's own work
            return np.full(end - start, OPEN, np.int8)
        first, last = numbers.page_of(np.array([start, end - 1])).tolist()
        values = values_in(numbers, first, tables.read(numbers.keys[first : last + 1]))
        return values[start - numbers.pages[first] : end - numbers.pages[first]]

    def _find(self, states: Numbers, slots: Numbers) -> Records:
        if not (self._is_alone and len(slots)):
            return self.buffer.find_stored(states)
        stored = self._stored(start := slots.min(), slots.max() + 1)  # by another build
        return Records.of(self._store.rules, states, stored[slots - start])

    def enter(self, slots: Numbers, values: Numbers | int) -> Numbers:
        self._unsaved[self._numbers.page_of(new := super().enter(slots, values))] = True
        return new

    def keep(self, records: Records) -> None:
        """A table has only the values."""

    def save(self, everything: bool) -> int:
        """Values in pages that are yet to come cost no search, so they are saved seldom."""
        numbers, before, pages = self._numbers, self.walk.reached, {}
        if everything or time.monotonic() - self._saved_all_at > _SAVE_ALL_SECONDS:
            before, self._saved_all_at = numbers.size, time.monotonic()
        chosen = np.flatnonzero(self._unsaved[: np.searchsorted(numbers.pages, before)])
        if not len(chosen):
            return 0
        # Many pages are tiny, so neighbours become bits together, and are then cut apart.
        for near in np.split(chosen, np.flatnonzero(np.diff(chosen // _PAGES_AT_ONCE)) + 1):
            starts, ends = numbers.pages[near].tolist(), numbers.pages[near + 1].tolist()
            planes = page_of(self._bytes[starts[0] : ends[-1]] ^ np.int8(OPEN))
            for page, start, end in zip(near.tolist(), starts, ends, strict=True):
                shift, mask = start - starts[0], (1 << end - start) - 1
                pages[numbers.keys[page]] = Page(*[bits >> shift & mask for bits in planes])
        self._unsaved[chosen] = False  # first, so that a wait that is given up does not start again
        self._saved += (new := add_pages(self._store.create(), self._ply, self._positions, pages))
        return new
