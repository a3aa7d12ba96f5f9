"""Well-formed exports of any rows, true or false."""

from pathlib import Path

from pentodb.exchange.export_text import Sums
from tests.support.games import SMALL


def well_summed(*rows, rules=SMALL, file="in.tsv"):
    sums = Sums(rules, len(rows[0]) - 2 if rows else 1)
    lines = sums.add("".join("\t".join(row) + "\n" for row in rows))
    footer = "".join(f"# {name} {value}\n" for name, value in sums.footer().items())
    Path(file).write_text(sums.header + lines + footer)
    return file


def rows_in(text):
    """With a length, which format 1 lacks."""
    return [[*line.split("\t"), "-"][:4] for line in text.splitlines() if line[0] != "#"]
