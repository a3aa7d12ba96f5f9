"""Values on their way in or out. They are sources, so they can be checked before any is stored."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np

from pentodb.exchange.spool import Spool
from pentodb.game.arrays.rules import Numbers, array_rules
from pentodb.records.arrays import Records
from pentodb.records.counting import count
from pentodb.records.record import Record
from pentodb.records.tally import Tally
from pentodb.rules import Rules
from pentodb.store.lmdb.array_codec import Keys, array_codec, key_order
from pentodb.store.lmdb.bulk import distinct
from pentodb.store.lmdb.encoding import ply_prefix
from pentodb.store.lmdb.tables import refuse_disputes
from pentodb.store.sources import Source, Sources
from pentodb.tables.numbering import numbering
from pentodb.tables.packing import Page, Totals
from pentodb.tables.page_arrays import pages_of
from pentodb.tables.source import Tables

_CHUNK = 50_000


class StagedRecords:
    """All are added before any is read. Two that contradict each other raise ConflictError then."""

    name = "input"

    def __init__(self, rules: Rules, spool: Spool) -> None:
        self._rules, self._spool, self._codec = rules, spool, array_codec(rules)
        self._tally = Tally()
        self.add(Records.listed(rules))

    def add(self, records: Records) -> None:
        records.canonicalize()
        self._spool.add(self._codec.keys(records.matrix), records.matrix)

    @cached_property
    def _sorted(self) -> tuple[Keys, Numbers]:
        def without_repeats(matrix: Numbers) -> tuple[Keys, Numbers]:
            keys, records = distinct(Records(self._rules, matrix))
            count(self._tally, records)
            return keys, records.matrix

        return self._spool.whole(without_repeats)

    def get(self, state: int) -> Record | None:
        found = self.find(array_rules(self._rules).rows([state]))
        return found.at() if found and found.is_known[0] else None

    def find(self, states: Numbers) -> Records | None:
        keys, matrix = self._sorted
        if not len(keys):
            return None
        order = key_order(asked := self._codec.keys(states))  # so that the disk is read in order
        at = np.minimum(np.searchsorted(keys, asked := asked[order]), len(keys) - 1)
        found, hit = Records.of(self._rules, states), keys[at] == asked
        found.matrix[order[hit]] = matrix[at[hit]]
        return found

    def records(self, ply: int) -> Iterator[Records]:
        keys, matrix = self._sorted
        start, end = np.searchsorted(keys, np.array([*map(ply_prefix, (ply, ply + 1))], keys.dtype))
        return (part.copy() for part in Records(self._rules, matrix[start:end]).chunks(_CHUNK))

    def tally(self) -> Tally:
        self._sorted  # noqa: B018  # sorting counts them
        return self._tally


class StagedTables(Tables):
    """Pages in memory. A contradiction raises ConflictError as soon as it is added."""

    name = "input"

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.pages: dict[int, dict[bytes, Page]] = {}
        self.positions: dict[int, int] = {}
        """By ply, how many it has in all, where a source has said so."""
        self._packed: dict[bytes, bytes] = {}

    def plies(self) -> Sequence[int]:
        return sorted(self.pages)

    def totals(self) -> dict[int, Totals]:
        totals = {ply: Totals(self.positions.get(ply, 0)) for ply in self.plies()}
        for ply, pages in self.pages.items():
            for page in pages.values():
                totals[ply] = totals[ply].plus(page, 0)
        return totals

    def read(self, keys: Sequence[bytes]) -> list[bytes]:
        for key in set(keys).difference(self._packed):
            self._packed[key] = self.pages[key[0]].get(key, Page()).packed()
        return [self._packed[key] for key in keys]

    def add(self, ply: int, pages: Iterable[tuple[bytes, Page]]) -> None:
        held = self.pages.setdefault(ply, {})
        self._packed.clear()
        for key, page in pages:
            refuse_disputes(self.rules, key, page, held.get(key, Page()), "another source")
            if page.known:
                held[key] = held.get(key, Page()).joined(page)

    def add_source(self, source: Source, ply: int) -> None:
        """Its values at the ply, without their moves and lengths."""
        numbers = numbering(self.rules, ply)
        if not isinstance(source, Tables):
            for part in source.records(ply):
                self.add(ply, pages_of(numbers, part))
        elif totals := source.totals().get(ply):
            pages = map(Page.unpacked, source.read(numbers.keys))
            self.add(ply, zip(numbers.keys, pages, strict=True))
            self.positions[ply] = totals.positions

    def count_positions(self, ply: int, known: Sequence[Source]) -> int:
        totals = (each.totals() for each in known if isinstance(each, Tables))
        return self.positions.get(ply) or numbering(self.rules, ply).positions(*totals)


class Staged(Sources):
    """Records and tables under one set of rules. For a `with` block."""

    def __init__(self, rules: Rules) -> None:
        self._spool = Spool()
        self.listed, self.tables = StagedRecords(rules, self._spool), StagedTables(rules)
        super().__init__(rules, [self.listed, self.tables])
        self.given = 0
        """How many values came, repeats included."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._spool.close()
