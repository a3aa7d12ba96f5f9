"""The tables that come with the package. Each file is one part of a ply."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pentodb.errors import CorruptionError, DatabaseError
from pentodb.rules import Rules
from pentodb.tables.source import Tables

if TYPE_CHECKING:
    from pentodb.store.table_file import TableFile
    from pentodb.tables.packing import Totals

FOLDER = Path(__file__).with_name("parts")


def part_path(rules: Rules, ply: int, number: int, parts: int) -> Path:
    return FOLDER / f"{rules.board}-{ply}-{number:03}-of-{parts}.table"


class ShippedTables(Tables):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        names = sorted(os.listdir(FOLDER)) if rules.is_classic and FOLDER.is_dir() else []
        self._paths: dict[int, list[str]] = {}  # a Path is slow to compare
        for name in names:
            if name.startswith(f"{rules.board}-"):
                self._paths.setdefault(int(name.split("-")[1]), []).append(str(FOLDER / name))
        self._plies = list(self._paths)

    def plies(self) -> Sequence[int]:
        return self._plies

    def is_whole(self, ply: int) -> bool:
        """Whether no file of it is missing. Their names say how many there are."""
        paths = self._paths.get(ply, [])
        return bool(paths) and paths[-1].endswith(f"-of-{len(paths)}.table")

    def each_part(self) -> Iterator[Tables]:
        """A view of each file alone."""
        for ply, paths in self._paths.items():
            for path in paths:
                view = copy(self)
                view._paths, view._plies = {ply: [path]}, [ply]
                yield view

    def totals(self) -> dict[int, Totals]:
        from pentodb.tables.packing import Totals

        columns = {
            ply: zip(*(_read_part(path).totals for path in paths), strict=True)
            for ply, paths in self._paths.items()
        }
        return {ply: Totals(next(each)[0], *map(sum, each)) for ply, each in columns.items()}

    def prepare(self) -> None:
        super().prepare()
        for paths in self._paths.values():
            for path in paths:  # one lookup opens only a few
                _read_part(path)

    def read(self, keys: Sequence[bytes]) -> list[bytes]:
        return list(map(self._page, keys))

    def _page(self, key: bytes) -> bytes:
        """The files are in the order of their keys, so it need open only a few."""
        paths = self._paths.get(key[0], ())
        at = bisect_left(paths, key, key=lambda path: _read_part(path).last_key)
        return _read_part(paths[at]).pages.get(key, b"") if at < len(paths) else b""


@cache
def _read_part(path: str) -> TableFile:
    from pentodb.store.table_file import TableFile

    try:
        with open(path, "rb") as file:
            return TableFile(file, f"the shipped table {path}")
    except OSError as error:
        raise DatabaseError(f"cannot read the shipped table {path}: {error.strerror}") from None
    except CorruptionError as error:
        raise CorruptionError(f"{error}; install pentodb again, or use --no-book") from None
