"""Keeps LMDB in a child process, because a damaged file can make it crash.

The parent writes pickled calls of `DatabaseSource` to the child, which answers each with a result
or an error.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from pentodb.errors import CorruptionError, DatabaseError, PentodbError
from pentodb.game.board import Board
from pentodb.verify.sources import DatabaseSource

_CRASHES = ("SIGSEGV", "SIGBUS", "SIGABRT", "SIGFPE", "SIGILL", "SIGTRAP")
_FIRST_WINDOWS_CRASH_CODE = 0xC0000000


class IsolatedDatabase:
    """`call` raises CorruptionError if LMDB crashes."""

    def __init__(self, path: Path, board: Board) -> None:
        self._path = path
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(path), str(board)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the parent, and must not look like a crash
        )

    def call(self, method: str, *arguments: object) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((method, arguments), self._process.stdin)
            self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise self._explain(self._process.wait()) from None
        if isinstance(answer, PentodbError):
            raise answer
        return answer

    def close(self) -> None:
        """LMDB loses nothing that was committed when its process is killed."""
        self._process.kill()
        with suppress(OSError), self._process:
            pass

    def _explain(self, code: int) -> DatabaseError:
        cause = {-number: number.name for number in signal.Signals}.get(code, f"exit code {code}")
        if cause in _CRASHES or code >= _FIRST_WINDOWS_CRASH_CODE:
            return CorruptionError(f"the database {self._path} is corrupt: LMDB crashed ({cause})")
        return DatabaseError(f"the process that read the database {self._path} ended ({cause})")


def _serve(path: Path, board: Board) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    source = None
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        method, arguments = pickle.load(sys.stdin.buffer)
        try:
            source = source or DatabaseSource(path, board)
            answer = getattr(source, method)(*arguments)
        except PentodbError as error:
            answer = error
        except Exception as error:  # a damaged size can ask for any amount of memory, or none
            answer = CorruptionError(f"the database {path} is corrupt: reading it gave {error!r}")
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), Board.parse(sys.argv[2]))
