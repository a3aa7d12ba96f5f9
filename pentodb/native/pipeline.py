"""Sets Numba up to make LLVM IR and nothing more, which is several times quicker.

Left alone, it copies each function's callees into it, and optimises and assembles the lot, for
every function. This file is the one that leans on Numba's internals.
"""

import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

from numba import types
from numba.core import compiler, postproc, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.extending import models, register_model, typeof_impl

from pentodb.native.constants import Constant

_PASSES = [
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
]


class Pipeline(compiler.CompilerBase):
    """Without the passes for inner functions, `with`, array expressions and freeing memory."""

    def define_pipelines(self) -> list[Any]:
        passes = PassManager("plain")
        for each in _PASSES:
            passes.add_pass(each)
        passes.finalize()
        return [passes]


class _Unassembled(JITCodeLibrary):
    """One function's IR, and the functions that it calls."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.modules: list[Any] = []

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(module)

    def finalize(self) -> None:
        self._finalized = True


def modules_of(library: Any, seen: set[Any]) -> Iterator[Any]:
    """The IR of a function and of all that it calls, but for the functions already `seen`."""
    if library not in seen:
        seen.add(library)
        yield from library.modules
        for callee in library._linking_libraries:
            yield from modules_of(callee, seen)


class _ConstantType(types.IntegerLiteral):
    """As a literal, a `Constant` is written into the IR as it prints."""

    @property
    def key(self) -> str:
        return self.literal_value.name


register_model(_ConstantType)(models.IntegerModel)
typeof_impl.register(Constant)(lambda *_: types.int64)
types.Literal.ctor_map[Constant] = _ConstantType

_choose_overload = types.Function.get_call_type


@cache
def _chosen_overload(function: Any, context: Any, arguments: tuple[Any, ...]) -> Any:
    return _choose_overload(function, context, arguments, {})


def _type_call(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """Numba would try every overload of `+` at each use, which is a third of all its time."""
    if keywords:
        return _choose_overload(function, context, arguments, keywords)
    is_operator = getattr(function.typing_key, "__module__", None) == "_operator"
    if is_operator and all(isinstance(each, types.Number) for each in arguments):
        arguments = map(types.unliteral, arguments)
    return _chosen_overload(function, context, tuple(arguments))


def _skip_lifetimes(self: Any, *_: object, **__: object) -> None:
    """Numba would find where each variable dies, four times a function. Nothing here is freed."""
    self.func_ir.variable_lifetime = postproc.VariableLifetime(self.func_ir.blocks)  # it is lazy


types.Function.get_call_type = _type_call
postproc.PostProcessor.run = _skip_lifetimes
sys.modules["scipy"] = None  # type: ignore[assignment]  # or Numba loads it, for its BLAS

CONTEXT = cpu_target.target_context
CONTEXT.get_abi_sizeof = cache(CONTEXT.get_abi_sizeof)  # it parses a module each time
CONTEXT.codegen()._library_class = _Unassembled
CONTEXT.codegen().set_env = lambda *_: None  # it would write into the assembled code
