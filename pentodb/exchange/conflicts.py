"""Holds incoming records against each other and what is known, parents and children included."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from pentodb.exchange.spool import Spool
from pentodb.game.arrays.rules import Numbers, array_rules
from pentodb.records.arrays import LOST, WON, Records
from pentodb.records.deduction import (
    back_up,
    behind_moves,
    parents_of_losses,
    possible_lengths,
    settle_endings,
)
from pentodb.records.record import Origin
from pentodb.store.lmdb.array_codec import array_codec, firsts
from pentodb.store.lmdb.bulk import Bulk
from pentodb.store.store import Store

# In the spool, a record's origin says which of these it is.
_GIVEN, _FOLLOWS_FROM_GIVEN, _FOLLOWS_FROM_KNOWN = Origin.IMPORT, -1, -2
_IF_LOST = -1  # in place of an implication's nodes: it speaks only of a position that is lost
_PARENTS_AT_ONCE = 500


class Claims:
    """Each record, and what it says of its neighbours, sorted by position."""

    def __init__(self, store: Store, spool: Spool) -> None:
        self._store, self._spool = store, spool
        self._arrays, self._codec = array_rules(store.rules), array_codec(store.rules)
        tallies = store.for_searches.tallies()
        plies = {ply for tally in tallies for ply in tally.plies}
        self._held = Counter({ply: sum(tally.positions(ply) for tally in tallies) for ply in plies})
        self._lookups: Counter[int] = Counter()
        self.count = 0
        self.disputed: set[int] = set()
        self.example = ""

    def add(self, records: Records) -> None:
        self.count += len(records)
        self._check_lengths(records)
        self._enter(records, _GIVEN)
        self._enter(self._implications(records), _FOLLOWS_FROM_GIVEN)
        plies = records.ply
        for ply in np.unique(plies).tolist():
            others = records.states[(plies == ply) & (records.value != LOST)]
            # A known parent's move may lead to one of the others.
            if self._wants_lookups(ply - 1, ply * len(others)):
                self._enter_known(self._arrays.parents(others).states)
            # A known lost child rules out a loss, and may rule out a slow win.
            exposed = records[(plies == ply) & ((records.value == LOST) | (records.least > 1))]
            if self._wants_lookups(ply + 1, self._arrays.count_legal(exposed.states).sum()):
                for some in exposed.chunks(_PARENTS_AT_ONCE):
                    self._enter_known(self._arrays.children(some.states).states)

    def _check_lengths(self, records: Records) -> None:
        """Parity, the room left, or the known children of a loss may rule one out."""
        least, most = possible_lengths(bounded := records[records.has_bounds])
        for record in bounded[least > most]:
            self.disputed.add(records.rules.symmetry.canonical(record.state))
            self.example = self.example or (
                f"it has {records.rules.describe(record.state)} as {record.say()}, but no game "
                "from there can end so"
            )
        has_children = np.isin(bounded.ply + 1, list(+self._held))
        long_losses = bounded[(bounded.value == LOST) & (least > 2) & has_children]
        for losses in long_losses.chunks(_PARENTS_AT_ONCE):
            states, moves, parents = self._arrays.children(losses.states)
            self._arrays.canonicalize(states)
            decided = back_up(losses.states, self._store.find(states), moves, parents)
            self._enter(decided[decided.value == LOST], _FOLLOWS_FROM_KNOWN)

    def _wants_lookups(self, ply: int, count: int) -> bool:
        """Once lookups would outnumber a ply's records, all of them are read instead."""
        before, self._lookups[ply] = self._lookups[ply], self._lookups[ply] + count
        if before < self._held[ply] <= self._lookups[ply]:
            for records in self._store.records(ply):
                self._enter(self._implications(records), _FOLLOWS_FROM_KNOWN)
        return self._lookups[ply] < self._held[ply]

    def _enter_known(self, states: Numbers) -> None:
        self._arrays.canonicalize(states)
        self._enter(self._implications(self._store.find(states)), _FOLLOWS_FROM_KNOWN)

    def _implications(self, records: Records) -> Records:
        # The loser may choose a won child, so a lost parent lasts longer than it.
        wins = records[(records.value == WON) & (records.least > 1)]
        states, _, rows = self._arrays.parents(wins.states)
        outlasting = Records.of(records.rules, states, LOST)
        outlasting.least, outlasting.nodes = wins.least[rows] + 1, _IF_LOST
        return Records.joined([behind_moves(records), parents_of_losses(records), outlasting])

    def _enter(self, records: Records, kind: int) -> None:
        records.canonicalize()
        records.origin = kind
        self._spool.add(self._codec.keys(records.states), records.matrix)

    def records(self) -> Iterator[Records]:
        parts = (Records(self._store.rules, matrix) for _, matrix in self._spool)
        return (part[part.origin == _GIVEN] for part in parts)

    def compare(self) -> Iterator[Numbers]:
        """Finds what is `disputed`. Yields the given records' rows, as it gets past them."""
        for keys, matrix in self._spool:
            claims = Records(self._store.rules, matrix)
            groups, kinds = np.cumsum(firsts(keys)) - 1, claims.origin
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

            known = self._store.find(claims.states[asked])
            settle_endings(known)
            known = known[np.searchsorted(groups[asked], groups[ours])]
            held = known.is_known
            bad.append(self._check(claims, ours[held], known[held], among_lines=False))
            disputed = np.unique(groups[np.concatenate(bad)])
            self.disputed.update(
                self._arrays.states(claims.states[np.searchsorted(groups, disputed)])
            )
            yield given

    def count_repeated(self) -> int:
        """The records that the database or an earlier line has already, conflicts apart."""
        count, database = 0, self._store.database
        for records in self.records():
            known = ~firsts(self._codec.keys(records.states))
            if database:
                known |= Bulk(database).find(records.states).is_known
            count += sum(record.state not in self.disputed for record in records[known])
        return count

    def _check(
        self, claims: Records, rows: Numbers, against: Records, among_lines: bool
    ) -> Numbers:
        bad = claims[rows].contradictions(against)
        bad = bad[(claims.nodes[rows[bad]] != _IF_LOST) | (against.value[bad] == LOST)]
        if len(bad) and not self.example:
            first = bad[np.argmax(claims.origin[rows[bad]])]  # a given record says it most plainly
            self.example = self._explain(claims[rows[[first]]], against[[first]], among_lines)
        return rows[bad]

    def _explain(self, claim: Records, against: Records, among_lines: bool) -> str:
        kind, claim.origin[0] = claim.origin[0], _GIVEN
        ours, theirs = claim.at(), against.at()
        position = claim.rules.describe(ours.state)
        if among_lines:
            other = {
                _GIVEN: "another of its lines has it as",
                _FOLLOWS_FROM_GIVEN: "its line for a parent or child makes it",
                _FOLLOWS_FROM_KNOWN: "a known parent or child makes it",
            }[kind]
            return f"it has {position} as {theirs.say()}, and {other} {ours.say()}"
        holder = (known := self._store.get(ours.state)) and known.source or "rules"
        has = (
            f"it has {position} as"
            if kind == _GIVEN
            else f"a parent or child in it makes {position}"
        )
        return f"{has} {ours.say()}, and the {holder} as {theirs.say()}"
