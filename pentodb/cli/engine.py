"""`pentodb engine`."""

import sys

import click

from pentodb.cli import options


@click.command("engine")
@options.search_options
def command(source: options.SourceOptions) -> None:
    """Play for another program, over the Universal Game Interface on standard input and output.

    Nothing is stored unless --db is given.
    """
    source.db = ":memory:" if source.db is None else source.db
    # A stray byte must not end a match: it only makes its line an unknown command.
    lines = (line.decode("utf-8-sig", "replace") for line in sys.stdin.buffer)
    with source.open() as pentodb:
        pentodb.run_engine(lines, click.echo)
