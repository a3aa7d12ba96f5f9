"""The tables that come with the package. Each file is one part of a ply."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pentodb.errors import CorruptionError, DatabaseError
from pentodb.rules import Rules
from pentodb.tables.source import Tables

if TYPE_CHECKING:
    from pentodb.tables.file import TableFile
    from pentodb.tables.packing import Totals

FOLDER = Path(__file__).with_name("parts")


def part_path(rules: Rules, ply: int, number: int, parts: int) -> Path:
    return FOLDER / f"{rules.board}-{ply}-{number:03}-of-{parts}.table"


class ShippedTables(Tables):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        names = sorted(os.listdir(FOLDER)) if rules.is_classic and FOLDER.is_dir() else []
        self._paths: dict[int, list[Path]] = {}
        for name in names:
            if name.startswith(f"{rules.board}-"):
                self._paths.setdefault(int(name.split("-")[1]), []).append(FOLDER / name)
        self._plies = list(self._paths)

    def plies(self) -> Sequence[int]:
        return self._plies

    def each_part(self) -> Iterator[Tables]:
        """A view of each file alone."""
        for ply, paths in self._paths.items():
            for path in paths:
                view = copy(self)
                view._paths, view._plies = {ply: [path]}, [ply]
                yield view

    def _files(self, ply: int) -> list[TableFile]:
        return list(map(_read_part, self._paths.get(ply, ())))

    def totals(self) -> dict[int, Totals]:
        from pentodb.tables.packing import Totals

        columns = {
            ply: zip(*(part.totals for part in self._files(ply)), strict=True)
            for ply in self._plies
        }
        return {ply: Totals(next(each)[0], *map(sum, each)) for ply, each in columns.items()}

    def read(self, keys: Sequence[bytes]) -> list[bytes]:
        pages: dict[bytes, bytes] = {}
        for part in self._files(keys[0][0]) if keys else ():
            if part.keys[0] <= keys[-1] and keys[0] <= part.keys[-1]:
                pages |= {key: part.pages[key] for key in keys if key in part.pages}
        return [pages.get(key, b"") for key in keys]


@cache
def _read_part(path: Path) -> TableFile:
    from pentodb.tables.file import TableFile

    try:
        return TableFile(path.read_bytes(), f"the shipped table {path}")
    except OSError as error:
        raise DatabaseError(f"cannot read the shipped table {path}: {error.strerror}") from None
    except CorruptionError as error:
        raise CorruptionError(f"{error}; install pentodb again, or use --no-book") from None
