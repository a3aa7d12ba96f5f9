"""Runs `pentodb serve` for the tools that drive it."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

PENTODB = [sys.executable, "-m", "pentodb"]


@contextmanager
def served(*options: str) -> Iterator[str]:
    """The address of a server on a free loopback port."""
    command = [*PENTODB, "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout and re.search(r"http://\S+", server.stdout.readline())
            if not address:
                raise SystemExit("the server did not start")
            yield address[0]
        finally:
            server.kill()
