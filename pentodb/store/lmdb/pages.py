"""Reads the pages of an LMDB 0.9 file, trusting none of them.

LMDB itself follows whatever a page says, so a damaged one can crash the process.
"""

import os
import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from operator import lt
from typing import NamedTuple

END = b"\xff" * 512  # above every key

_MAGIC, _VERSION = 0xBEEFC0DE, 1
_META = struct.Struct("=Q2xH4xII16xIHH4QQ4xHH4QQQQ")
_HEADER = struct.Struct("=Q2xHHH")
_NODE = struct.Struct("=IHH")
_BRANCH, _LEAF, _OVERFLOW, _META_PAGE = 1, 2, 4, 8
_KEY_FLAGS, _INTEGER_KEYS = 0x7F, 0x08
_PAGE_SIZES = [1 << bits for bits in range(9, 17)]
_DEEPEST = 32


class Damage(Exception):
    """Completes the sentence "The file ..."."""


class Tree(NamedTuple):
    flags: int
    depth: int
    branches: int
    leaves: int
    overflows: int
    entries: int
    root: int


class Leaf(NamedTuple):
    """Every entry from the key `low` up to, but without, the key `high`."""

    low: bytes
    high: bytes
    keys: list[bytes]
    values: list[bytes]


class _Overflow(NamedTuple):
    """A value too large for its leaf. A writer that replaces it frees all of its `pages`."""

    pages: int
    value: bytes


def snapshots(file: int) -> list["Snapshot"]:
    """The last two commits of an open file, the newest first."""
    first = Snapshot(file, 0, 0)
    both = sorted([first, Snapshot(file, 1, first.page_size)], key=lambda s: -s.commit)
    if both[0].commit and both[0].commit != both[1].commit + 1:
        raise Damage("has a damaged header")
    return both


class Snapshot:
    """One commit. Its pages stay as they are only while a transaction of LMDB's is open on it."""

    def __init__(self, file: int, number: int, page_size: int) -> None:
        self._file = file
        if len(header := os.pread(file, _META.size, number * page_size)) < _META.size:
            raise Damage("is truncated")
        fields = _META.unpack(header)
        self.page_size: int = fields[4]
        self._free, self.main = Tree(*fields[5:12]), Tree(*fields[12:19])
        self.last_page: int = fields[19]
        self.commit: int = fields[20]
        if (
            fields[:4] != (number, _META_PAGE, _MAGIC, _VERSION)
            or self.page_size not in ([page_size] if number else _PAGE_SIZES)
            or (self._free.flags & _KEY_FLAGS, self.main.flags) != (_INTEGER_KEYS, 0)
            or any(
                t.depth > _DEEPEST or (t.root == 2**64 - 1) != (not t.depth) for t in self._trees
            )
            or (self.commit and self.commit % 2 != number)
        ):
            raise Damage("has a damaged header")
        self._branch = lru_cache(1024)(self._read_branch)

    @property
    def _trees(self) -> tuple[Tree, Tree]:
        return self._free, self.main

    def span(self, key: bytes, *, before: bool = False) -> tuple[int, bytes, bytes]:
        """The leaf page for a key, or for what is just `before` it, with its `low` and `high`."""
        number, low, high = self.main.root, b"", END
        for _ in range(self.main.depth - 1):
            keys, children = self._branch(number)
            if not (low < keys[0] and keys[-1] < high):
                raise _damaged(number)
            index = bisect_right(keys, key)
            index -= before and index > 0 and keys[index - 1] == key
            number = children[index]
            low, high = (
                keys[index - 1] if index else low,
                keys[index] if index < len(keys) else high,
            )
        return number, low, high

    def leaf(self, key: bytes) -> Leaf:
        """The leaf that a key is in, or would be in."""
        if not self.main.depth:
            return Leaf(b"", END, [], [])
        number, low, high = self.span(key)
        keys, values, overflows = self._read_leaf(number)
        # LMDB leaves a value spare pages only if one commit writes it twice, and none of ours does.
        spare = any(count > self._pages_for(value) for count, value in overflows)
        if spare or not (low <= keys[0] and keys[-1] < high and _ascends(keys)):
            raise _damaged(number)
        return Leaf(low, high, keys, values)

    def has_all_of_its_span(self, leaf: Leaf) -> bool:
        """False if a damaged branch sends keys here that lie in the leaf before or after."""
        try:
            return (not leaf.low or self._edge(leaf.low, before=True) < leaf.low) and (
                leaf.high == END or self._edge(leaf.high, before=False) >= leaf.high
            )
        except (Damage, struct.error):
            return False

    def _edge(self, key: bytes, before: bool) -> bytes:
        page, nodes = self._page(self.span(key, before=before)[0], _LEAF)
        at = nodes[-1 if before else 0]
        return page[at + _NODE.size :][: _NODE.unpack_from(page, at)[2]]

    def check_length(self) -> None:
        """A whole file may end early: LMDB never writes a page that one commit takes and frees."""
        present = os.fstat(self._file).st_size // self.page_size
        if present <= self.last_page:
            try:
                excused = sum(page >= present for page in self.free_pages())
            except Damage:
                excused = 0
            if excused != self.last_page + 1 - present:
                raise Damage("is truncated")

    def check_for_writing(self) -> None:
        """A writer reuses the pages that are listed as free, so none of them may be in use."""
        free, used = self.free_pages(), 0
        for tree in self._trees:
            used += tree.overflows
            for level in self._levels(tree):
                used += len(level)
                if not free.isdisjoint(level):
                    raise Damage("lists a page that is in use as free")
        if 2 + used + len(free) != self.last_page + 1:
            raise Damage("has pages that are neither in use nor free")

    def free_pages(self) -> set[int]:
        *_, leaves = [], *self._levels(self._free)
        pages: list[int] = []
        previous = overflow_pages = 0
        for number in leaves:
            keys, values, overflows = self._read_leaf(number)
            overflow_pages += sum(count for count, _ in overflows)
            for key, value in zip(keys, values, strict=True):
                if len(key) != 8 or len(value) % 8 or not value:
                    raise _damaged(number)
                commit, count, *room = memoryview(key + value).cast("Q")
                listed = [2, *(page + 1 for page in reversed(room[:count])), self.last_page + 2]
                if not (
                    previous < commit <= self.commit and count <= len(room) and _ascends(listed)
                ):
                    raise _damaged(number)
                pages += room[:count]
                previous = commit
        if overflow_pages != self._free.overflows:
            raise Damage("has a damaged list of free pages")
        if len(free := set(pages)) < len(pages):
            raise Damage("lists a page as free twice")
        return free

    def _levels(self, tree: Tree) -> Iterator[list[int]]:
        """The numbers of a tree's pages, from the root down to the leaves."""
        level = [tree.root]
        for depth in range(tree.depth):
            if depth:
                level = [c for number in level for c in self._read_branch(number, tree)[1]]
            if len(level) > self.last_page:
                raise _damaged(tree.root)
            yield level

    def _page(self, number: int, kind: int) -> tuple[bytes, list[int]]:
        """A page, and where its nodes start."""
        page = self._read(number, self.page_size)
        stated, flags, lower, upper = _HEADER.unpack_from(page)
        if (stated, flags) != (number, kind) or lower % 2 or not _HEADER.size < lower <= upper:
            raise _damaged(number)
        nodes = memoryview(page)[_HEADER.size : lower].cast("H").tolist()
        if min(nodes) != upper or max(nodes) > self.page_size - _NODE.size:
            raise _damaged(number)
        return page, nodes

    def _read(self, number: int, size: int) -> bytes:
        if number < 2 or number * self.page_size + size > (self.last_page + 1) * self.page_size:
            raise Damage(f"refers to page {number}, which it does not have")
        if len(data := os.pread(self._file, size, number * self.page_size)) < size:
            raise Damage("is truncated")
        return data

    def _read_branch(self, number: int, tree: Tree | None = None) -> tuple[list[bytes], list[int]]:
        """The keys that part its children, and the children."""
        page, nodes = self._page(number, _BRANCH)
        keys, children, ends = [], [], []
        for at in nodes:
            low, high, key_size = _NODE.unpack_from(page, at)
            ends.append(end := at + _NODE.size + key_size)
            keys.append(page[at + _NODE.size : end])
            children.append(high << 32 | low)
        self._check_packed(number, nodes, ends)
        if tree is not self._free and (len(nodes) < 2 or not _ascends(keys[1:])):
            raise _damaged(number)
        return keys[1:], children

    def _read_leaf(self, number: int) -> tuple[list[bytes], list[bytes], list[_Overflow]]:
        page, nodes = self._page(number, _LEAF)
        keys, values, overflows, ends, unpack = [], [], [], [], _NODE.unpack_from
        for at in nodes:
            size, flags, key_size = unpack(page, at)
            middle = at + 8 + key_size
            keys.append(page[at + 8 : middle])
            ends.append(end := middle + (8 if flags else size))
            if flags:
                overflows.append(self._overflow(number, flags, page[middle:end], size))
            values.append(overflows[-1].value if flags else page[middle:end])
        self._check_packed(number, nodes, ends)
        return keys, values, overflows

    def _overflow(self, leaf: int, flags: int, reference: bytes, size: int) -> _Overflow:
        if flags != 1 or len(reference) < 8:
            raise _damaged(leaf)
        [number] = struct.unpack("=Q", reference)
        data = self._read(number, _HEADER.size + size)
        stated, kind, count = struct.unpack_from("=Q2xHI", data)
        value = data[_HEADER.size :]
        fits = self._pages_for(value) <= count <= self.last_page + 1 - number
        if (stated, kind) != (number, _OVERFLOW) or not fits:
            raise _damaged(number)
        return _Overflow(count, value)

    def _pages_for(self, value: bytes) -> int:
        return -(-(_HEADER.size + len(value)) // self.page_size)

    def _check_packed(self, number: int, starts: list[int], ends: list[int]) -> None:
        """LMDB leaves no gaps between nodes, so a changed offset or size shows."""
        if sorted([end + 1 & -2 for end in ends]) != [*sorted(starts)[1:], self.page_size]:
            raise _damaged(number)


def _ascends(items: list) -> bool:
    return all(map(lt, items, items[1:]))


def _damaged(number: int) -> Damage:
    return Damage(f"has a damaged page, number {number}")
