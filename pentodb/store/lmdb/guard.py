"""Lets LMDB follow only pages that have been checked.

What is remembered is spans of keys, not pages: a writer moves pages, but keeps a sound span sound.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

from pentodb.store.lmdb.pages import Leaf, Snapshot

IsIntact = Callable[[bytes, bytes], bool]
"""Whether a key and its value match their checksum."""


class Guard:
    def __init__(self, is_intact: IsIntact) -> None:
        self.is_intact = is_intact
        self._edges: list[bytes] = []  # where sound spans begin and end, in turn

    def knows(self, key: bytes) -> int:
        return bisect_right(self._edges, key) & 1

    def admit(self, snapshot: Callable[[], Snapshot], keys: Sequence[bytes]) -> list[Leaf]:
        """Raises Damage unless LMDB can safely look for these keys, which are in order.

        Returns the leaves that are safe but have lost something, so that a miss proves nothing.
        """
        doubtful, done = [], 0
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
                    doubtful.append(leaf)
            done = bisect_left(keys, end, done + 1)
        return doubtful

    def _remember(self, leaf: Leaf) -> None:
        first, last = bisect_left(self._edges, leaf.low), bisect_right(self._edges, leaf.high)
        self._edges[first:last] = [leaf.low] * (1 - first % 2) + [leaf.high] * (1 - last % 2)
