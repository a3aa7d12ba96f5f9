"""The columns of plain.py as Parquet, with the rules in its metadata. It needs pyarrow."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from pentodb.errors import InputError
from pentodb.exchange.plain import (
    READ,
    ROWS_AT_ONCE,
    Columns,
    headings,
    places_of,
    read_rows,
    rules_in_doubt,
)
from pentodb.records.arrays import Records
from pentodb.rules import Rules

_BOARD, _RULES = b"pentodb.board", b"pentodb.rules"
_NUMBERS = "ply", "plies_left"
# Without this, pandas makes floats of whole numbers that have gaps.
_PLIES_LEFT = {"name": "plies_left", "pandas_type": "int32", "numpy_type": "Int32", "metadata": {}}
_FOR_PANDAS = {"index_columns": [], "columns": [_PLIES_LEFT | {"field_name": "plies_left"}]}


def _pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ModuleNotFoundError:
        raise InputError("a Parquet file needs pyarrow: install pentodb[data]") from None
    return pyarrow


@contextmanager
def parquet_writer(
    raw: BinaryIO, rules: Rules, has_splits: bool
) -> Iterator[Callable[[Columns], None]]:
    arrow, names = _pyarrow(), headings(has_splits)
    schema = arrow.schema(
        [(name, "int32" if name in _NUMBERS else "string") for name in names],
        {_BOARD: rules.board, _RULES: rules.description, b"pandas": json.dumps(_FOR_PANDAS)},
    )
    with arrow.parquet.ParquetWriter(
        raw, schema, compression="zstd", use_dictionary=names[1:], write_page_checksum=True
    ) as writer:
        yield lambda columns: writer.write_table(arrow.table(columns, schema))


def read_parquet(
    file: str, assumed_rules: Callable[[], Rules]
) -> Iterator[tuple[Rules, list[Records]]]:
    """Most tools drop the metadata when they save a file. It is then read as a CSV file is."""
    arrow = _pyarrow()
    try:
        with open(file, "rb") as raw:
            table = arrow.parquet.ParquetFile(raw, page_checksum_verification=True)
            stated = _stated_rules(table.schema_arrow.metadata or {}, file)
            rules = stated or assumed_rules()
            doubt = "" if stated else rules_in_doubt("it", rules)
            yield from read_rows(
                enumerate(_rows(table, file), 1),
                rules,
                lambda number, error: InputError(f"{file}, row {number}: {error}{doubt}"),
            )
    except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
        problem = getattr(error, "strerror", None) or str(error).strip().rstrip(".")
        raise InputError(f"cannot read {file}: {problem}") from None


def _stated_rules(metadata: dict[bytes, bytes], file: str) -> Rules | None:
    if _BOARD not in metadata or _RULES not in metadata:
        return None
    try:
        return Rules.described(metadata[_BOARD].decode(), metadata[_RULES].decode())
    except InputError as error:
        raise InputError(f"{file} is for other rules: {error}") from None


def _rows(table: Any, file: str) -> Iterator[tuple[str, ...]]:
    names = table.schema_arrow.names
    spelt = {name: names[place] for name, place in places_of(names, file).items()}
    for batch in table.iter_batches(ROWS_AT_ONCE, columns=list(spelt.values())):
        columns = {name: batch[spelt[name]].cast("string").fill_null("") for name in spelt}
        texts = (columns[name].to_pylist() if name in spelt else [""] * len(batch) for name in READ)
        yield from zip(*texts, strict=True)
