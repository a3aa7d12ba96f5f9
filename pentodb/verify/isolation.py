"""Keeps LMDB in a child process, because a damaged file can make it crash.

The child is no `multiprocessing.Process`: that would run the caller's main script again, or inherit
its LMDB handles.
"""

import os
import resource
import signal
import subprocess
import sys
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from pentodb.errors import CorruptionError, DatabaseError, PentodbError
from pentodb.game.rules import Rules
from pentodb.verify.sources import DatabaseSource

_CRASHES = ("SIGSEGV", "SIGBUS", "SIGABRT", "SIGFPE", "SIGILL", "SIGTRAP")


class IsolatedDatabase:
    """`call` raises CorruptionError if LMDB crashes."""

    def __init__(self, path: Path, rules: Rules) -> None:
        self._path = path
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(path), rules.board],
                stdin=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for the parent, and must not look like a crash
            )

    def call(self, method: str, *arguments: object) -> Any:
        try:
            self._connection.send((method, arguments))
            answer = self._connection.recv()
        except (EOFError, OSError):
            raise self._explain(self._process.wait()) from None
        if isinstance(answer, PentodbError):
            raise answer
        return answer

    def close(self) -> None:
        """LMDB loses nothing that was committed when its process is killed."""
        self._process.kill()
        self._process.wait()
        self._connection.close()

    def _explain(self, code: int) -> DatabaseError:
        cause = {-number: number.name for number in signal.Signals}.get(code, f"exit code {code}")
        if cause in _CRASHES:
            return CorruptionError(f"the database {self._path} is corrupt: LMDB crashed ({cause})")
        return DatabaseError(f"the process that read the database {self._path} ended ({cause})")


def _serve(path: Path, rules: Rules) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    parent, source = Connection(sys.stdin.fileno()), None
    while True:
        method, arguments = parent.recv()
        try:
            source = source or DatabaseSource(path, rules)
            answer = getattr(source, method)(*arguments)
        except PentodbError as error:
            answer = error
        except Exception as error:  # a damaged size can ask for any amount of memory, or none
            answer = CorruptionError(f"the database {path} is corrupt: reading it gave {error!r}")
        parent.send(answer)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), Rules(sys.argv[2]))
