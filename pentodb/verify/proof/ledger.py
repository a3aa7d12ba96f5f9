"""A proof may lean on a stored record, which must then be taken on and proved too.

The bounds matter: the book, or a build that is running, may know more than a record that was read.
"""

from collections.abc import Iterator

import numpy as np

from pentodb.game.arrays.rules import Numbers
from pentodb.records.arrays import Records
from pentodb.verify.bars import ANY, Bars
from pentodb.verify.evidence import Evidence
from pentodb.verify.findings import Findings
from pentodb.verify.proof.scratch import Scratch, as_blobs, from_blobs
from pentodb.verify.report import PROOF

_OWED = "(leaned_low > taken_low OR leaned_high < taken_high)"
_AT_ONCE = 2000


class Ledger:
    def __init__(self, scratch: Scratch, bars: Bars) -> None:
        self._scratch, self._bars = scratch, bars
        scratch.execute(
            f"""CREATE TABLE ledger (
                state BLOB PRIMARY KEY,
                leaned_low DEFAULT {-ANY}, leaned_high DEFAULT {ANY},
                taken_low DEFAULT {-ANY}, taken_high DEFAULT {ANY}
            ) WITHOUT ROWID"""
        )

    def lean_on(self, records: Records) -> None:
        self._enter("leaned", records.states, *self._bars.score(records))

    def take(self, records: Records) -> None:
        self._enter("taken", records.states, *self._bars.score(records))

    def _enter(self, side: str, states: Numbers, low: np.ndarray, high: np.ndarray) -> None:
        self._scratch.executemany(
            f"""INSERT INTO ledger (state, {side}_low, {side}_high) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET
                {side}_low = max({side}_low, excluded.{side}_low),
                {side}_high = min({side}_high, excluded.{side}_high)""",
            zip(as_blobs(states), low.tolist(), high.tolist(), strict=True),
        )

    def count_owed(self) -> int:
        return self._scratch.execute(f"SELECT count(*) FROM ledger WHERE {_OWED}").fetchone()[0]

    def collect(self, evidence: Evidence, findings: Findings) -> Iterator[Records]:
        """Yields the records that are relied on but not yet checked, until there are none."""
        after = b""
        while rows := self._owed(after) or self._owed(b""):
            blobs, *bounds = zip(*rows, strict=True)
            after, (low, high) = blobs[-1], np.array(bounds)
            found = evidence.find(states := from_blobs(list(blobs)))
            found_low, found_high = self._bars.score(found)
            gone = (found_low < low) | (high < found_high)
            findings.add_each(PROOF, found[gone], "it was removed while the check ran")
            self._enter("taken", states, low, high)
            yield found[found.is_known]

    def _owed(self, after: bytes) -> list[tuple[bytes, int, int]]:
        return self._scratch.execute(
            f"""SELECT state, leaned_low, leaned_high FROM ledger
            WHERE state > ? AND {_OWED} ORDER BY state LIMIT {_AT_ONCE}""",
            [after],
        ).fetchall()
