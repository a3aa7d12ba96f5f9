"""Numba set-up shared by the kernel and the verifier: where compiled code is cached."""

import hashlib
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event

_lock = threading.Lock()


def compiled(function: Callable[..., Any], **options: bool) -> Any:
    """A Numba function for other compiled code to call. It may not allocate."""
    return numba.njit(
        _nrt=False, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, **options
    )(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Like `compiled`, for a hot function that LLVM would think too large to inline."""
    return compiled(function, forceinline=True)


def recursive(arguments: int) -> Callable[[Callable[..., Any]], Any]:
    """Like `compiled`, for a function from int64s to an int64 that calls itself.

    Numba can cache a recursive call only if it is to the very same signature. So every call is
    made to that one signature, whatever the types of its arguments.
    """
    signature = numba.int64(*[numba.int64] * arguments)

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = compiled(function)
        compile_any = dispatcher.compile
        dispatcher.compile = lambda _: compile_any(signature.args)
        return dispatcher

    return decorate


def entry_point(function: Callable[..., Any], signature: Any, sources: Iterable[Path]) -> Any:
    """Compiles a function that Python calls, without the GIL, or loads it from the cache.

    Numba's cache misses edits to a callee in another file, so the folder is named by a hash of
    `sources`, which must list every file outside this folder that the code comes from.
    """
    files = sorted([*Path(__file__).parent.glob("*.py"), *sources])
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files))
    with _lock, event.install_listener("numba:compile", _Announcer()):
        previous = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(_cache_root() / digest.hexdigest()[:16])
        try:
            options = {"cache": True, "nogil": True, "_nrt": False, "error_model": "numpy"}
            return numba.njit(signature, no_cfunc_wrapper=True, **options)(function)
        finally:
            numba.config.CACHE_DIR = previous


@cache
def _cache_root() -> Path:
    root = Path(os.environ.get("PENTODB_CACHE") or platformdirs.user_cache_dir("pentodb"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        print(f"Cannot write to {root}; set PENTODB_CACHE to keep compiled code.", file=sys.stderr)
        return Path(tempfile.mkdtemp(prefix="pentodb-"))
    return root


class _Announcer(event.Listener):
    announced = False

    def on_start(self, _: Any) -> None:
        if not _Announcer.announced:
            _Announcer.announced = True
            print("Compiling for this CPU; later runs reuse the result.", file=sys.stderr)

    def on_end(self, _: Any) -> None:
        pass
