"""Decorators for functions that are compiled. Only the compiler's process imports their modules."""

from collections.abc import Callable
from typing import Any

import numba

from pentodb.native.constants import CONSTANTS as CONSTANTS
from pentodb.native.pipeline import Pipeline

_OPTIONS = {
    "_nrt": False,  # nothing allocates
    "error_model": "numpy",  # and nothing raises
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": Pipeline,
}

RECURSIVE: dict[str, Any] = {}
"""The `recursive` functions, by the symbols that their callers use."""


def compiled(function: Callable[..., Any], forceinline: bool = False) -> Any:
    """A function for other compiled code to call."""
    return numba.njit(**_OPTIONS, forceinline=forceinline)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Like `compiled`, for a hot function that LLVM would think too large to inline."""
    return compiled(function, forceinline=True)


def recursive(function: Callable[..., Any]) -> Any:
    """Like `compiled`, for a function from int64s to an int64 that its own calls lead back to.

    Callers see only its symbol and signature, so Numba need not infer a type from itself.
    """
    symbol = f"{function.__module__}.{function.__name__}.{len(RECURSIVE)}"
    RECURSIVE[symbol] = inlined(function)
    arguments = [numba.int64] * function.__code__.co_argcount
    return numba.types.ExternalFunction(symbol, numba.int64(*arguments))


def entry(function: Callable[..., Any]) -> Any:
    """A function for Python to call. It returns an int, and its annotations are its signature."""
    dispatcher = compiled(function)
    dispatcher.is_entry = True
    return dispatcher
