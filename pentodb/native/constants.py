"""Numbers that depend on the rules, and are filled in after Numba has made the LLVM IR.

A library's source reads them from `CONSTANTS`. Each stands in the IR by its name, as in
`<|words|>`, so Numba runs once for all rules. LLVM sees plain numbers, and folds them.
"""

import operator
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NoReturn

Definition = tuple[str, str | int, str | int]
"""A function of `operator` and its operands: `8 * words` is ("mul", 8, "words")."""

_names: dict[Definition, str] = {}


def _derived(operation: str, *operands: "Constant | int") -> "Constant":
    left, right = (each.name if isinstance(each, Constant) else int(each) for each in operands)
    return Constant(_names.setdefault((operation, left, right), f"{operation}.{len(_names)}"))


def _both_ways(operation: str) -> tuple[Callable[..., "Constant"], Callable[..., "Constant"]]:
    return lambda a, b: _derived(operation, a, b), lambda a, b: _derived(operation, b, a)


class Constant:
    """In a compiled function, an int64 like any other. Outside one, it allows only arithmetic."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"<|{self.name}|>"

    __add__, __radd__ = _both_ways("add")
    __sub__, __rsub__ = _both_ways("sub")
    __mul__, __rmul__ = _both_ways("mul")
    __floordiv__, __rfloordiv__ = _both_ways("floordiv")
    __mod__, __rmod__ = _both_ways("mod")
    __lshift__, __rlshift__ = _both_ways("lshift")
    __rshift__, __rrshift__ = _both_ways("rshift")
    __and__, __rand__ = _both_ways("and_")
    __or__, __ror__ = _both_ways("or_")
    __xor__, __rxor__ = _both_ways("xor")

    def __neg__(self) -> "Constant":
        return _derived("sub", 0, self)

    def __invert__(self) -> "Constant":
        return _derived("xor", -1, self)

    def _refuse(self, *_: object) -> NoReturn:
        # This also keeps Numba from dropping a branch that other rules take.
        raise TypeError(f"{self.name} has no value yet; test it inside a compiled function")

    __bool__ = __index__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __hash__ = object.__hash__


class _Constants:
    def __getitem__(self, name: str) -> Any:
        return Constant(name)


CONSTANTS = _Constants()
"""By the names that are passed to `library.load`."""


def definitions() -> dict[str, Definition]:
    """Of every constant that has been computed from others. They are kept with the IR."""
    return {name: definition for definition, name in _names.items()}


def fill_in(code: str, defined: dict[str, Definition], given: dict[str, int]) -> str:
    @cache
    def value_of(term: str | int) -> int:
        if isinstance(term, int):
            return term
        if term in given:
            return given[term]
        operation, left, right = defined[term]
        return getattr(operator, operation)(value_of(left), value_of(right))

    return re.sub(r"<\|(.+?)\|>", lambda match: str(value_of(match[1])), code)
