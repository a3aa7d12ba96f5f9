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


def compiled(function: Callable[..., Any], *signature: Any, **options: bool) -> Any:
    """A function for other compiled code to call."""
    return numba.njit(*signature, **_OPTIONS, **options)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Like `compiled`, for a hot function that LLVM would think too large to inline."""
    return compiled(function, forceinline=True)


def recursive(function: Callable[..., Any]) -> Any:
    """Like `compiled`, for a function from int64s to an int64 that calls itself.

    That call must pass int64s, not literals: Numba can link it only to the very same signature.
    """
    return compiled(function, numba.int64(*[numba.int64] * function.__code__.co_argcount))


def entry(function: Callable[..., Any]) -> Any:
    """A function for Python to call. It returns an int, and its annotations are its signature."""
    dispatcher = compiled(function)
    dispatcher.is_entry = True
    return dispatcher
