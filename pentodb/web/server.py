"""Starts the explorer. Importing this module does not need the `web` extra."""

import errno
import os
import socket
import sys
from collections.abc import Iterable
from importlib.util import find_spec

from pentodb import InputError, Rules
from pentodb.web.origins import read_origins
from pentodb.web.served import Served

HOST, PORT = "127.0.0.1", 8000


def serve(
    db: str | os.PathLike[str] | None = None,
    *,
    rules: Rules | None = None,
    board: str | None = None,
    book: bool = True,
    workers: int | None = None,
    host: str = HOST,
    port: int = PORT,
    allow_origin: str | Iterable[str] = (),
) -> None:
    """Serves the web explorer until interrupted, and prints its address. Port 0 takes a free one.

    Pages of `allow_origin`, one site or several, such as "http://localhost:5173", may call the
    lookups. The other arguments are those of `Pentodb`.
    """
    for package in ("starlette", "uvicorn"):
        if find_spec(package) is None:
            raise InputError(f"the explorer needs {package}: pip install 'pentodb[web]'")
    origins = read_origins(allow_origin)
    served = Served(db, rules=rules, board=board, book=book, workers=workers)
    with served.db, listen(host, port) as listener:
        from pentodb.web.explorer import Explorer
        from pentodb.web.guards import is_loopback

        explorer = Explorer(served, host, listener, origins)
        if not is_loopback(host):
            print("Anyone who can reach this address can start searches.", file=sys.stderr)
        print(f"Exploring {served.db.rules} at {explorer.url} (Ctrl-C stops)", flush=True)
        explorer.serve_until_stopped()


def listen(host: str, port: int) -> socket.socket:
    if port not in range(65536) or isinstance(port, float):
        raise InputError(f"there is no port {port}; ports run from 0 to 65535")
    if not host.strip():  # the socket library would take this for every address
        raise InputError(f"the host is empty; the default is {HOST}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"port {port} is already in use; choose another with --port") from None
        raise InputError(f"cannot listen on {host[:80]!r}, port {port}: {error}") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
