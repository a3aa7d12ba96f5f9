"""Tables on their way in or out: gathered in memory, and held against what is known."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from pentodb.errors import CorruptionError, InputError
from pentodb.records.arrays import LOST, OPEN, WON, Records
from pentodb.records.deduction import behind_moves, parents_of_losses
from pentodb.rules import Rules
from pentodb.store.lmdb.database import Database
from pentodb.store.lmdb.environment import Transaction
from pentodb.store.lmdb.tables import join_pages, refuse_disputes
from pentodb.tables.file import TableFile
from pentodb.tables.numbering import numbering
from pentodb.tables.packing import Page, Totals
from pentodb.tables.page_arrays import page_of, pages_of
from pentodb.tables.source import Tables

_PARENTS_AT_ONCE = 500


class GatheredTables(Tables):
    """A contradiction raises ConflictError as soon as it is met."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._positions: dict[int, int] = {}
        self._pages: dict[bytes, Page] = {}
        self.count = 0
        """The values that were given, repeats included."""

    def plies(self) -> Sequence[int]:
        return sorted(self._positions)

    def totals(self) -> dict[int, Totals]:
        totals = {ply: Totals(positions) for ply, positions in self._positions.items()}
        for key, page in self._pages.items():
            totals[key[0]] = totals[key[0]].plus(page, 0)
        return totals

    def read(self, keys: Sequence[bytes]) -> list[bytes]:
        return [self._pages.get(key, Page()).packed() for key in keys]

    def pages(self, ply: int) -> dict[bytes, Page]:
        return {key: self._pages[key] for key in sorted(self._pages) if key[0] == ply}

    def add(self, ply: int, positions: int, pages: Iterable[tuple[bytes, Page]]) -> None:
        self._positions[ply] = positions
        for key, page in pages:
            held = self._pages.get(key, Page())
            refuse_disputes(self.rules, key, page, held, "another source")
            self._pages[key] = held.joined(page)
            self.count += page.known.bit_count()

    def add_tables(self, tables: Tables, only: int | None = None) -> None:
        for ply, totals in tables.totals().items():
            if only in (None, ply):
                keys = numbering(self.rules, ply).keys
                pages = zip(keys, map(Page.unpacked, tables.read(keys)), strict=True)
                self.add(ply, totals.positions, (pair for pair in pages if pair[1].known))

    def add_records(self, ply: int, parts: Iterable[Records]) -> None:
        numbers = numbering(self.rules, ply)
        positions = self._positions.get(ply) or numbers.count_classes()
        self.add(ply, positions, chain.from_iterable(pages_of(numbers, part) for part in parts))

    def add_file(self, file: TableFile, name: str) -> None:
        """A checksum cannot show that the values lie where positions do, so that is checked too."""
        if not 0 <= file.ply <= self.rules.longest_game:
            raise InputError(f"{name} is a table of ply {file.ply}, which no game reaches")
        numbers, pages, positions = numbering(self.rules, file.ply), [], 0
        try:
            for number, key in enumerate(numbers.keys):
                used = numbers.listing(*numbers.pages[number : number + 2]).is_used
                positions += int(used.sum())
                if (page := Page.unpacked(file.pages.get(key, b""))).known:
                    pages.append(
                        (key, page.only(page.known & page_of(np.where(used, WON, OPEN)).known))
                    )
        except CorruptionError as error:
            raise InputError(f"{name} is damaged: {error}") from None
        self.add(file.ply, positions, pages)
        if self.totals()[file.ply] != file.totals._replace(bytes=0) or len(pages) < len(file.pages):
            raise InputError(f"{name} is damaged: its values do not match its header and its ply")

    def check_records(self, parts: Iterable[Records], holder: str) -> None:
        """Against their own values, and against what they say of their parents and children."""
        for part in parts:
            plies = part.ply
            above, below = (part[np.isin(plies + step, self.plies())] for step in (1, -1))
            losses = above[above.value == LOST].chunks(_PARENTS_AT_ONCE)
            children = (
                Records.of(self.rules, part.arrays.children(some.states)[0], WON) for some in losses
            )
            for claims in chain(
                [part.copy(), behind_moves(above), parents_of_losses(below)], children
            ):
                claims.canonicalize()
                if given := self.find(claims.states):
                    given.refuse_conflicts(claims, f"{holder}, or a parent or child there,")

    def check_tables(self, tables: Tables, holder: str) -> None:
        for ply in set(self.plies()) & set(tables.plies()):
            pages = self.pages(ply)
            for key, held in zip(pages, tables.read(list(pages)), strict=True):
                refuse_disputes(self.rules, key, pages[key], Page.unpacked(held), holder)

    def write(self, database: Database, transaction: Transaction) -> int:
        """Returns how many values were new."""
        return sum(
            join_pages(database, transaction, ply, positions, self.pages(ply))
            for ply, positions in self._positions.items()
        )


def read_table_file(file: str) -> TableFile:
    try:
        return TableFile(Path(file).read_bytes(), file)
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except CorruptionError as error:
        raise InputError(str(error)) from None
