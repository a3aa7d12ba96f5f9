"""Calls compiled code: compiles it on first use, and later only links it, without Numba."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

from llvmlite import binding as llvm

from pentodb.errors import PentodbError
from pentodb.native import cache as disk
from pentodb.native.arguments import Packed
from pentodb.native.cpu import target

_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)  # a call releases the GIL
_loading = threading.Lock()


class Library:
    """A module's `entry` functions, as attributes."""

    def __init__(self, module: str, constants: dict[str, int]) -> None:
        tools = repr((target(), __file__, sys.version, _installed("numba"), _installed("llvmlite")))
        key = f"{tools} {constants}"
        if (built := disk.read(module, key)) is None:
            disk.write(module, key, built := _compile(module, constants, tools))
        builder = llvm.JITLibraryBuilder().add_object_img(built["object"]).add_current_process()
        for symbol, _ in built["entries"].values():
            builder.export_symbol(symbol)
        self._code = builder.link(_linker(), f"{module} {constants}")
        self.addresses = {
            name: self._code[symbol] for name, (symbol, _) in built["entries"].items()
        }
        for name, (_, kinds) in built["entries"].items():
            setattr(self, name, _checked(_FUNCTION(self.addresses[name]), name, kinds))

    def __getattr__(self, name: str) -> Callable[..., int]:
        raise AttributeError(name)


def load(module: str, **constants: int) -> Library:
    """The module, compiled with these values for the `CONSTANTS` that it reads."""
    with _loading:
        return _load(module, tuple(sorted(constants.items())))


@cache
def _load(module: str, constants: tuple[tuple[str, int], ...]) -> Library:
    return Library(module, {name: int(value) for name, value in constants})


@cache
def _linker() -> Any:
    # JITLink keeps a library's code and constants in one block. The default linker maps them apart,
    # and aborts if something large, such as a database, lands between them.
    return llvm.create_lljit_compiler(use_jit_link=True)


def _installed(package: str) -> object:
    """Stands for the package's version, which would take far longer to look up."""
    origin = str(getattr(find_spec(package), "origin", None))
    return origin, os.stat(origin).st_mtime_ns


def _checked(function: Callable[[int], int], name: str, kinds: object) -> Callable[..., int]:
    def call(*arguments: Any) -> int:
        packed = Packed(arguments)
        if packed.kinds != kinds:
            raise TypeError(f"{name} takes {kinds}, not {packed.kinds}")
        return function(packed.address)

    return call


def _compile(module: str, constants: dict[str, int], tools: str) -> dict[str, Any]:
    import marshal
    import subprocess
    import tempfile

    disk.say_once("Compiling for this CPU; later runs reuse the result.")
    cpu, features = target()
    variables = {
        "NUMBA_CPU_NAME": cpu,
        "NUMBA_CPU_FEATURES": features,
        "NUMBA_DISABLE_JIT": "0",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    # The result comes in a file, since anything that Python loads may print.
    with tempfile.TemporaryFile() as result:
        compiler = subprocess.run(
            [sys.executable, "-P", "-m", "pentodb.native.compiler"],
            input=marshal.dumps((module, constants, tools, result.fileno())),
            capture_output=True,
            pass_fds=[result.fileno()],
            env=os.environ | variables,
        )
        if compiler.returncode:
            cause = compiler.stderr.decode(errors="replace").strip()[-3000:]
            raise PentodbError(f"cannot compile {module}: {cause or compiler.returncode}")
        result.seek(0)
        return marshal.load(result)
