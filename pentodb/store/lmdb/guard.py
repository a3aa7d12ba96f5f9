"""Lets LMDB follow only pages that have been checked.

It remembers which spans of keys lead to sound pages. Page numbers would not do, since a writer
copies the pages that it changes; and the copy of a sound page is sound.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from pentodb.store.lmdb.pages import END, Leaf, Snapshot

IsIntact = Callable[[bytes, bytes], bool]
"""Whether a key and its value match their checksum."""


class Guard:
    def __init__(self, is_intact: IsIntact, *, trusting: bool = False) -> None:
        self.is_intact = is_intact
        self._edges = [b"", END] if trusting else []  # where each sound span begins and ends

    def knows(self, key: bytes) -> int:
        """Whether the key lies in a sound span."""
        return bisect_right(self._edges, key) & 1

    def admit(self, snapshot: Callable[[], Snapshot], keys: Sequence[bytes]) -> bool:
        """Raises Damage unless LMDB can safely look for these keys, which are in order.

        Returns whether it now `knows` them all. If not, a leaf is safe but has lost something.
        """
        knows_all, done = True, 0
        while done < len(keys):
            if (edge := bisect_right(self._edges, keys[done])) & 1:
                end = self._edges[edge]
            else:
                leaf = snapshot().leaf(keys[done])
                end = leaf.high
                intact = all(map(self.is_intact, leaf.keys, leaf.values))
                if intact and snapshot().has_all_of_its_span(leaf):
                    self._remember(leaf)
                else:
                    knows_all = False
            done = bisect_left(keys, end, done + 1)
        return knows_all

    def admit_scan(
        self, snapshot: Callable[[], Snapshot], start: bytes, end: bytes, size: int
    ) -> bytes:
        """Checks the leaves of about `size` entries. Returns the key at which a cursor must stop.

        A cursor reads one entry more to learn that it is done, so that entry's leaf is checked too.
        """
        if self._edges == [b"", END]:
            return end
        leaf = snapshot().leaf(start, with_values=False)
        while leaf.high < END:
            if leaf.keys[-1] >= end or size <= 0:
                return min(leaf.keys[-1], end)
            size -= len(leaf.keys)
            leaf = snapshot().leaf(leaf.high, with_values=False)
        return end

    def _remember(self, leaf: Leaf) -> None:
        first, last = bisect_left(self._edges, leaf.low), bisect_right(self._edges, leaf.high)
        self._edges[first:last] = [leaf.low] * (1 - first % 2) + [leaf.high] * (1 - last % 2)
