"""What a file's name says of its format."""

from pathlib import PurePath
from typing import NamedTuple

from pentodb.errors import InputError

TEXT, CSV, PARQUET, NPZ, TABLE = ".tsv", ".csv", ".parquet", ".npz", ".table"
COMPRESSIONS = ".gz", ".xz"


class Format(NamedTuple):
    kind: str
    compression: str


def format_of(file: str) -> Format:
    """A name with no suffix, or with a number for one, is for text."""
    name = PurePath(file.lower())
    compression = name.suffix if name.suffix in COMPRESSIONS else ""
    kind = PurePath(name.stem).suffix if compression else name.suffix
    return Format(TEXT if kind in ("", ".txt") or kind[1:].isdigit() else kind, compression)


def format_to_write(file: str) -> Format:
    kind, compression = found = format_of(file)
    if kind not in (TEXT, CSV, TABLE) and found not in [(PARQUET, ""), (NPZ, "")]:
        raise InputError(
            f"cannot write {file}: pentodb does not write {kind}{compression}; end the name in "
            f"{TEXT}, {CSV} or {TABLE}, perhaps with .gz or .xz after it, or in {PARQUET} or {NPZ}"
        )
    return found
