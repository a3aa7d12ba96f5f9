"""Values as a header and rows, for spreadsheets and data frames: the columns, and CSV.

See docs/data.md. There is no checksum, and rows may come back in any order.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np

from pentodb.errors import InputError
from pentodb.exchange.export_reader import Lines
from pentodb.exchange.export_text import NOTHING, Rows, move_names
from pentodb.exchange.row_reader import RowReader
from pentodb.game.arrays.rules import Flags, Numbers
from pentodb.game.value import DRAWN
from pentodb.notation.sheets import read_header
from pentodb.records.arrays import NO_LENGTH, Records
from pentodb.records.deduction import values_at_end
from pentodb.rules import Rules
from pentodb.text_input import at_line, display_name, quoted

ROWS_AT_ONCE = 20_000
READ = "position", "value", "move", "plies_left", "hands"
"""The columns that an import reads. It needs the first two."""

_MOST_TITLE_ROWS = 100
_UNKNOWN = frozenset(["", NOTHING, "na", "n/a", "nan", "null"])
_WHOLE_FLOAT = re.compile(r"(\d+)[.,]0+")  # pandas makes floats of a column with gaps

Columns = dict[str, Sequence[Any]]
"""By heading. What is not known is None."""

NumberedRow = tuple[int, Sequence[str]]


def headings(has_splits: bool) -> list[str]:
    return ["position", "ply", "value", "move", "plies_left", *["hands"] * has_splits]


def has_no_plies_left(records: Records) -> Flags:
    """Whether the game has ended with a winner. As in an answer, a draw has no length."""
    ended = ~records.has_move & (records.value == values_at_end(records)) & (records.value != DRAWN)
    ended[ended] = records.arrays.count_legal(records.states[ended]) == 0
    return ended


def plies_left(records: Records) -> Numbers:
    return np.where(has_no_plies_left(records), 0, records.length)


def columns_of(rows: Rows) -> Columns:
    records, lengths = rows.records, plies_left(rows.records)
    moves, known_lengths = move_names(records.rules)[records.move], lengths.astype(object)
    moves[~records.has_move], known_lengths[lengths == NO_LENGTH] = None, None
    return {
        "position": rows.positions,
        "ply": records.ply.tolist(),
        "value": rows.values,
        "move": moves.tolist(),
        "plies_left": known_lengths.tolist(),
        "hands": [rows.rules.arguments.get("hands")] * len(rows),
    }


def csv_writer(raw: BinaryIO, has_splits: bool) -> Callable[[Columns], None]:
    def write_rows(rows: Iterable[Iterable[Any]]) -> None:
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        raw.write(text.getvalue().encode())

    write_rows([names := headings(has_splits)])
    return lambda columns: write_rows(zip(*(columns[name] for name in names), strict=True))


def rules_in_doubt(name: str, rules: Rules) -> str:
    """Ends a refusal of a file that names no rules."""
    flags = " ".join(rules.flags)
    return f"; {name} does not name its rules, so if they are not `{flags}`, give their flags"


def places_of(names: Sequence[str], file: str) -> dict[str, int]:
    """Where each column that is `READ` stands among a file's headings."""
    names = [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in names]
    for name in READ:
        if (count := names.count(name)) > 1 or (not count and name in READ[:2]):
            raise InputError(f"{display_name(file)} needs one column `{name}`, but has {count}")
    return {name: names.index(name) for name in READ if name in names}


def read_csv(file: str, lines: Lines, rules: Rules) -> Iterator[tuple[Rules, list[Records]]]:
    top = list(islice(lines, _MOST_TITLE_ROWS))
    headers = ((index, read_header(line)) for index, (_, line) in enumerate(top))
    index, header = next((found for found in headers if found[1]), (0, None))
    number, line = top[index]
    if not header:
        expected = "expected '# pentodb export', or a header with `position` and `value`"
        problem = f"this is not a pentodb export: {expected}, found {quoted(line)}"
        raise at_line(file, number, problem)
    texts = (text for _, text in chain(top[index:], lines))
    table = csv.reader(texts, delimiter=header.separator, skipinitialspace=True, strict=True)

    def rows() -> Iterator[NumberedRow]:
        at = number
        try:
            places = places_of(names := next(table), file)
            order, padding = [places.get(name, -1) for name in READ], [""] * (len(names) + 1)
            at = number + table.line_num
            for fields in table:
                if "".join(fields[len(names) :]).strip():
                    raise at_line(file, at, f"it has more columns than the header's {len(names)}")
                if "".join(fields).strip():
                    yield at, [*map((fields + padding).__getitem__, order)]
                at = number + table.line_num
        except csv.Error as error:
            raise at_line(file, at, f"its quotes do not pair up: {error}") from None

    doubt = rules_in_doubt("it", rules)
    return read_rows(rows(), rules, lambda at, error: at_line(file, at, f"{error}{doubt}"))


def read_rows(
    rows: Iterator[NumberedRow], rules: Rules, refusal: Callable[[int, InputError], InputError]
) -> Iterator[tuple[Rules, list[Records]]]:
    """Each row has the columns that are `READ`. The `rules` come first, even if no row has them."""
    yield rules, []
    while part := list(islice(rows, ROWS_AT_ONCE)):
        by_hand = defaultdict(list)
        for row in part:
            by_hand[row[1][-1]].append(row)
        for hand, some in by_hand.items():
            arguments: dict[str, Any] = rules.arguments | {"hands": hand}
            try:
                split = rules if _plain(hand) == NOTHING else Rules(**arguments)
            except InputError as error:
                raise refusal(some[0][0], error) from None
            yield split, [_records(RowReader(split), some, refusal)]


def _records(
    reader: RowReader, rows: list[NumberedRow], refusal: Callable[[int, InputError], InputError]
) -> Records:
    positions, *others, _ = zip(*(fields for _, fields in rows), strict=True)
    columns = [positions, *map(_plain_column, others)]
    if records := reader.read_clean(*columns):
        return records
    cleaned = []
    for (number, _), position, *fields in zip(rows, *columns, strict=True):
        try:
            cleaned.append(reader.cleaned(position.strip(), *fields))
        except InputError as error:
            raise refusal(number, error) from None
    records = reader.read_clean(*zip(*cleaned, strict=True))
    assert records is not None
    return records


def _plain_column(fields: Sequence[str]) -> list[str]:
    return list(map({field: _plain(field) for field in set(fields)}.__getitem__, fields))


def _plain(field: str) -> str:
    """As the text format spells it."""
    if (field := field.strip()).lower() in _UNKNOWN:
        return NOTHING
    return whole[1] if (whole := _WHOLE_FLOAT.fullmatch(field)) else field
