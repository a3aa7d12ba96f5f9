"""Makes a small database as long as a large one, in a moment and on almost no disk."""

import os
import struct

from pentodb.store.lmdb.pages import snapshots

LEAF_PAGE, OVERFLOW_PAGE, VALUE_OVERFLOWS = 2, 4, 1  # LMDB's flags
PAGE_HEADER = 16


def stretch(database, gibibytes):
    """Appends sparse pages, and lists them as free so that the file stays sound."""
    with open(database / "data.mdb", "r+b", buffering=0) as file:
        now = snapshots(file.fileno())[0]
        size = now.page_size
        last, leaf = int(gibibytes * 2**30) // size, now.last_page + 1
        overflow = -(-(PAGE_HEADER + 8 * (last + 2)) // size)
        free = now.free_pages() | {page for level in now._levels(now._free) for page in level}
        free = [*range(last, leaf + overflow, -1), *sorted(free, reverse=True)]
        listing = struct.pack(f"{len(free) + 1}Q", len(free), *free)
        file.truncate((last + 1) * size)

        # A new free list: its overflow pages, the one leaf that points to them, and the meta page.
        node = struct.pack("=IHHQQ", len(listing), VALUE_OVERFLOWS, 8, now.commit, leaf + 1)
        at, meta = size - len(node), now.commit % 2 * size
        leaf_header = struct.pack("=Q2xHHHH", leaf, LEAF_PAGE, PAGE_HEADER + 2, at, at)
        for offset, content in {
            (leaf + 1) * size: struct.pack("=Q2xHI", leaf + 1, OVERFLOW_PAGE, overflow) + listing,
            leaf * size: leaf_header.ljust(at, b"\0") + node,
            meta + 46: struct.pack("=H5Q", 1, 0, 1, overflow, 1, leaf),
            meta + 136: struct.pack("=Q", last),
        }.items():
            os.pwrite(file.fileno(), content, offset)
        snapshots(file.fileno())[0].check_for_writing()
