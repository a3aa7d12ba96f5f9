"""`pentodb serve`."""

from typing import Any

import click

from pentodb import serve
from pentodb.cli import options


@click.command("serve")
@click.option(
    "--host", default="127.0.0.1", show_default=True, metavar="H", help="The address to bind."
)
@click.option("--port", default=8000, show_default=True, metavar="N", help="0 takes a free port.")
@click.option(
    "--allow-origin",
    multiple=True,
    metavar="ORIGIN",
    help="Let pages of this site, such as http://localhost:5173, call the lookups. Repeatable.",
)
@options.search_options
def command(source: options.SourceOptions, **how: Any) -> None:
    """Start the web explorer."""
    serve(**source.settings(), **how)
