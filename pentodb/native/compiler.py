"""Compiles one module's entry points to an object file, as a process of its own.

So Numba is never loaded by the caller, an interrupt ends the compiling at once, and each
specialisation gets the module's globals afresh. It reads a request and writes the result, pickled.
"""

import pickle
import sys
import typing
from collections.abc import Iterable
from importlib import import_module
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm

from pentodb.native import functions, memory


def _unpack(kinds: Iterable[Any], words: str, scope: dict[str, Any]) -> tuple[str, tuple[Any, ...]]:
    """Source that reads arguments from `words`, and their kinds as `Packed` gives them."""
    sources, checks, at = [], list[Any](), 0
    for kind in kinds:
        word = f"{words}[{at}]"
        at += 1
        if kind is int:
            sources.append(word)
            checks.append("int")
        elif typing.get_origin(kind) is typing.Annotated:
            _, element, dimensions = typing.get_args(kind)
            scope[element] = memory.pointer_to(getattr(numba.types, element))
            shape = "".join(f"{words}[{at + axis}], " for axis in range(dimensions))
            at += dimensions
            sources.append(f"carray({element}({word}), ({shape}))")
            checks.append((np.dtype(element).char, dimensions))
        else:
            scope[kind.__name__] = kind
            fields, inner = _unpack(kind.__annotations__.values(), f"words({word})", scope)
            sources.append(f"{kind.__name__}({fields})")
            checks.append(inner)
    return ", ".join(sources), tuple(checks)


def _wrap(function: Any) -> tuple[Any, tuple[Any, ...]]:
    """A C function of one address, where its arguments lie."""
    scope = {"function": function, "carray": numba.carray, "words": memory.words}
    kinds = [kind for name, kind in function.py_func.__annotations__.items() if name != "return"]
    arguments, checks = _unpack(kinds, "words(address)", scope)
    wrapper = eval(f"lambda address: function({arguments})", scope)
    return numba.cfunc("int64(int64)")(wrapper), checks


def _compile(module: str, constants: dict[str, int], cpu: str, features: str) -> dict[str, Any]:
    functions.CONSTANTS.update(constants)
    members = vars(import_module(module)).items()
    entries = {name: _wrap(each) for name, each in members if getattr(each, "is_entry", False)}
    code, *others = (llvm.parse_assembly(cfunc.inspect_llvm()) for cfunc, _ in entries.values())
    for other in others:
        code.link_in(other)
    exported = [cfunc.native_name for cfunc, _ in entries.values()]
    for symbol in (*code.functions, *code.global_variables):
        if not symbol.is_declaration and symbol.name not in exported:
            symbol.linkage = "internal"  # fewer symbols link faster
    machine = llvm.Target.from_default_triple().create_target_machine(
        cpu, features, opt=3, reloc="pic", codemodel="small"
    )
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(code, passes)
    wanted = [function.name for function in code.functions if function.is_declaration]
    return {
        "object": machine.emit_object(code),
        "entries": {name: (cfunc.native_name, kinds) for name, (cfunc, kinds) in entries.items()},
        # Numba's wrappers refer to its own helpers for exceptions and freeing; neither happens.
        "unused": [name for name in wanted if name.startswith(("numba_", "NRT_"))],
        "sources": sorted(
            file
            for name, each in list(sys.modules.items())
            if name.startswith(("pentodb.", module)) and (file := each.__file__)
        )
        + [__file__],
    }


if __name__ == "__main__":
    pickle.dump(_compile(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
