"""`pentodb serve`."""

import click

from pentodb.cli import options
from pentodb.web.server import HOST, PORT, serve


@click.command("serve")
@click.option("--host", default=HOST, show_default=True, metavar="H", help="The address to bind.")
@click.option("--port", default=PORT, show_default=True, metavar="N", help="0 takes a free port.")
@options.search_options
def command(
    host: str, port: int, db: str | None, board: str | None, workers: int | None, no_book: bool
) -> None:
    """Start the web explorer."""
    serve(db, board=board, book=not no_book, workers=workers, host=host, port=port)
