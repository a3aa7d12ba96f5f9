"""Holds incoming records against each other and what is known, parents and children included."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from pentodb.exchange.spool import Spool
from pentodb.game.arrays.rules import plies_of
from pentodb.native.arguments import Column, Matrix
from pentodb.records.arrays import (
    LOST,
    NODES,
    OPEN,
    ORIGIN,
    VALUE,
    as_records,
    canonicalize,
    contradictions,
    describe,
)
from pentodb.records.deduction import behind_moves, parents_of_losses, settle_endings
from pentodb.records.record import Origin
from pentodb.store.bulk_store import BulkStore
from pentodb.store.lmdb.array_codec import array_codec, firsts
from pentodb.store.lmdb.bulk import Bulk, say
from pentodb.store.store import Store

# A claim's kind takes the place of its origin.
_GIVEN, _FOLLOWS_FROM_GIVEN, _FOLLOWS_FROM_KNOWN = Origin.IMPORT, -1, -2
_LOSSES_AT_ONCE = 500


class Claims:
    """Each record, and what it says of its neighbours, sorted by position."""

    def __init__(self, store: Store, spool: Spool) -> None:
        self._store, self._stored, self._spool = store, BulkStore(store), spool
        self._arrays, self._codec = self._stored.arrays, array_codec(store.rules)
        tallies = [holder.tally() for holder in (store.database, store.book) if holder]
        plies = {ply for tally in tallies for ply in tally.plies}
        self._held = Counter({ply: sum(tally.positions(ply) for tally in tallies) for ply in plies})
        self._lookups: Counter[int] = Counter()
        self.count = 0
        self.disputed: set[int] = set()
        self.example = ""

    def add(self, table: Matrix) -> None:
        self.count += len(table)
        table[:, NODES] = 0
        self._enter(table, _GIVEN)
        self._enter(self._implications(table), _FOLLOWS_FROM_GIVEN)
        plies = plies_of(table)
        for ply in np.unique(plies).tolist():
            losses = table[(plies == ply) & (table[:, VALUE] == LOST)]
            others = table[(plies == ply) & (table[:, VALUE] != LOST)]
            # A known parent's move may lead to one of the others; a known child may be lost.
            if self._wants_lookups(ply - 1, ply * len(others)):
                self._enter_known(self._arrays.parents(others))
            if self._wants_lookups(ply + 1, self._arrays.count_legal(losses).sum()):
                for at in range(0, len(losses), _LOSSES_AT_ONCE):
                    self._enter_known(self._arrays.children(losses[at : at + _LOSSES_AT_ONCE]))

    def _wants_lookups(self, ply: int, count: int) -> bool:
        """Once lookups would outnumber a ply's records, all of them are read instead."""
        before, self._lookups[ply] = self._lookups[ply], self._lookups[ply] + count
        if before < self._held[ply] <= self._lookups[ply]:
            for table in self._stored.tables(ply):
                self._enter(self._implications(table), _FOLLOWS_FROM_KNOWN)
        return self._lookups[ply] < self._held[ply]

    def _enter_known(self, states: Matrix) -> None:
        self._arrays.canonicalize(states)
        self._enter(self._implications(self._stored.find(states)), _FOLLOWS_FROM_KNOWN)

    def _implications(self, table: Matrix) -> Matrix:
        return np.concatenate(
            [behind_moves(self._arrays, table), parents_of_losses(self._arrays, table)]
        )

    def _enter(self, table: Matrix, kind: int) -> None:
        canonicalize(self._arrays, table)
        table[:, ORIGIN] = kind
        self._spool.add(self._codec.keys(table), table)

    def records(self) -> Iterator[Matrix]:
        return (table[table[:, ORIGIN] == _GIVEN] for _, table in self._spool)

    def compare(self) -> Iterator[Column]:
        """Finds what is `disputed`. Yields the given records' rows, as it gets past them."""
        for keys, claims in self._spool:
            groups, kinds = np.cumsum(firsts(keys)) - 1, claims[:, ORIGIN]
            given, ours = (
                np.flatnonzero(kinds == _GIVEN),
                np.flatnonzero(kinds != _FOLLOWS_FROM_KNOWN),
            )
            leads, asked = given[firsts(groups[given])], ours[firsts(groups[ours])]
            lead_of = np.full(len(claims), -1)
            lead_of[groups[leads]] = leads
            others = np.flatnonzero(
                (lead_of[groups] >= 0) & (lead_of[groups] != np.arange(len(claims)))
            )
            bad = [self._check(claims, others, claims[lead_of[groups[others]]], among_lines=True)]

            known = self._stored.find(claims[asked])
            settle_endings(self._arrays, known)
            known = known[np.searchsorted(groups[asked], groups[ours])]
            held = known[:, VALUE] != OPEN
            bad.append(self._check(claims, ours[held], known[held], among_lines=False))
            disputed = np.unique(groups[np.concatenate(bad)])
            self.disputed.update(self._arrays.states(claims[np.searchsorted(groups, disputed)]))
            yield given

    def count_repeated(self) -> int:
        """The records that the database or an earlier line has already, conflicts apart."""
        count, database = 0, self._store.database
        for table in self.records():
            known = ~firsts(self._codec.keys(table))
            if database:
                known |= Bulk(database).find(table)[:, VALUE] != OPEN
            count += sum(state not in self.disputed for state in self._arrays.states(table[known]))
        return count

    def _check(self, claims: Matrix, rows: Column, against: Matrix, among_lines: bool) -> Column:
        bad = contradictions(claims[rows], against)
        if len(bad) and not self.example:
            first = bad[np.argmax(claims[rows[bad], ORIGIN])]  # a given record says it most plainly
            self.example = self._explain(claims[rows[[first]]], against[[first]], among_lines)
        return rows[bad]

    def _explain(self, claim: Matrix, against: Matrix, among_lines: bool) -> str:
        kind, claim[0, ORIGIN] = claim[0, ORIGIN], _GIVEN
        [ours], [theirs] = as_records(self._arrays, claim), as_records(self._arrays, against)
        position = describe(self._arrays, claim[0])
        if among_lines:
            other = {
                _GIVEN: "another of its lines has it as",
                _FOLLOWS_FROM_GIVEN: "its line for a parent or child makes it",
                _FOLLOWS_FROM_KNOWN: "a known parent or child makes it",
            }[kind]
            return f"it has {position} as {say(theirs)}, and {other} {say(ours)}"
        holder = (known := self._store.get(ours.state)) and known.source or "rules"
        has = (
            f"it has {position} as"
            if kind == _GIVEN
            else f"a parent or child in it makes {position}"
        )
        return f"{has} {say(ours)}, and the {holder} as {say(theirs)}"
