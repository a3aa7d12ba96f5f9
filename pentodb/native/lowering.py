"""The slow half of compiling, done once for all rules: Numba turns a module into LLVM IR."""

import sys
import typing
from collections.abc import Iterable
from importlib import import_module
from itertools import count
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.np.arrayobj import populate_array

from pentodb.native import cache as disk
from pentodb.native.constants import definitions
from pentodb.native.functions import RECURSIVE
from pentodb.native.intrinsics import ENTRY, WORD
from pentodb.native.pipeline import CONTEXT, modules_of

_TRAP = ir.FunctionType(ir.VoidType(), [])


def lower(module: str) -> dict[str, Any]:
    """The IR of its `entry` functions and all that they call, with the constants left open."""
    members = vars(import_module(module))
    sources = sorted(
        file
        for name, each in list(sys.modules.items())
        if name.startswith(("pentodb.", "__main__", module)) and (file := each.__file__)
    )
    digest = disk.digest(sources)
    wrappers = CONTEXT.create_module(module)
    modules, seen, entries = [wrappers], set[Any](), {}
    for name, function in members.items():
        if getattr(function, "is_entry", False):
            symbol = f"pentodb_{name}"
            builder = _start(wrappers, symbol, ENTRY)
            *hints, _ = function.py_func.__annotations__.values()  # the last is the result's
            values, numba_types, kinds = _unpack(builder, builder.function.args[0], hints)
            modules += modules_of(_return_call(builder, function, values, numba_types), seen)
            entries[name] = symbol, kinds
    for each in modules:  # the list grows, until every recursive function that is called is in it
        for called in each.functions:
            if called.name in RECURSIVE and called.name not in wrappers.globals:
                builder = _start(wrappers, called.name, called.ftype)
                numba_types = (types.int64,) * len(values := builder.function.args)
                made = _return_call(builder, RECURSIVE[called.name], values, numba_types)
                modules += modules_of(made, seen)
    code = {"code": [str(each) for each in modules], "definitions": definitions()}
    return code | {"entries": entries, "sources": sources, "digest": digest}


def _start(module: Any, symbol: str, kind: Any) -> Any:
    return ir.IRBuilder(ir.Function(module, kind, symbol).append_basic_block())


def _return_call(builder: Any, function: Any, values: Any, numba_types: Any) -> Any:
    """Ends a C function with a call of one of Numba's. Returns the callee's library."""
    function.compile(numba_types)
    made = function.overloads[numba_types]
    status, result = CONTEXT.call_internal_no_propagate(
        builder, made.fndesc, made.signature, values
    )
    with builder.if_then(status.is_error, likely=False):
        builder.call(builder.module.declare_intrinsic("llvm.trap", fnty=_TRAP), [])
    builder.ret(CONTEXT.cast(builder, result, made.signature.return_type, types.int64))
    return made.library


def _unpack(builder: Any, address: Any, hints: Iterable[Any]) -> tuple[tuple[Any, ...], ...]:
    """The arguments at an address: their values, their Numba types, and their `Packed.kinds`."""
    start = builder.inttoptr(address, WORD.as_pointer())
    words = (builder.load(builder.gep(start, [WORD(at)])) for at in count())
    arguments: list[tuple[Any, Any, Any]] = []
    for hint in hints:
        word = next(words)
        if hint is int:
            arguments.append((word, types.int64, "int"))
        elif typing.get_origin(hint) is typing.Annotated:
            _, element, dimensions = typing.get_args(hint)
            array = types.Array(getattr(types, element), dimensions, "C")
            value = _array(builder, array, word, [next(words) for _ in range(dimensions)])
            arguments.append((value, array, (np.dtype(element).char, dimensions)))
        else:
            values, numba_types, kinds = _unpack(builder, word, hint.__annotations__.values())
            named = types.BaseTuple.from_types(numba_types, hint)
            arguments.append((CONTEXT.make_tuple(builder, named, values), named, kinds))
    return tuple(zip(*arguments, strict=True)) or ((), (), ())


def _array(builder: Any, kind: Any, address: Any, shape: list[Any]) -> Any:
    array, strides = CONTEXT.make_array(kind)(CONTEXT, builder), [WORD(kind.dtype.bitwidth // 8)]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.inttoptr(address, array.data.type)
    return populate_array(array, data, shape, strides, strides[-1], None)._getvalue()
