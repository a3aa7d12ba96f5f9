"""`--csv`: the fields of a command's JSON, as a header and rows."""

import csv
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV with a header line.")


def check_one_format(as_json: bool, as_csv: bool) -> None:
    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")


def print_csv(headings: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(headings)
    writer.writerows([_cell(row[heading]) for heading in headings] for row in rows)
    sys.stdout.flush()


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return " ".join(value)
    # Data frames take a whole number of over 64 bits for text, or fail on it.
    return float(value) if isinstance(value, int) and value >> 63 else value
