"""Numbers that depend on the rules, and are filled in after Numba has made the LLVM IR.

A library's source reads them from `CONSTANTS`. Each stands in the IR as a formula, such as
`<|(8*words)|>`, so Numba runs once for all rules. LLVM sees plain numbers, and folds them.
"""

import re
from collections.abc import Callable
from typing import Any, NoReturn

_FORMULA = re.compile(r"<\|(.+?)\|>")


def _arithmetic(pattern: str) -> Callable[..., "Constant"]:
    def apply(*operands: "Constant | int") -> "Constant":
        texts = (each.formula if isinstance(each, Constant) else f"({each:d})" for each in operands)
        return Constant(f"({pattern.format(*texts)})")

    return apply


def _both_ways(symbol: str) -> tuple[Callable[..., "Constant"], Callable[..., "Constant"]]:
    return _arithmetic(f"{{0}}{symbol}{{1}}"), _arithmetic(f"{{1}}{symbol}{{0}}")


class Constant:
    """In a compiled function, an int64 like any other. Outside one, it allows only arithmetic."""

    def __init__(self, formula: str) -> None:
        self.formula = formula

    def __repr__(self) -> str:
        return f"<|{self.formula}|>"

    __add__, __radd__ = _both_ways("+")
    __sub__, __rsub__ = _both_ways("-")
    __mul__, __rmul__ = _both_ways("*")
    __floordiv__, __rfloordiv__ = _both_ways("//")
    __mod__, __rmod__ = _both_ways("%")
    __lshift__, __rlshift__ = _both_ways("<<")
    __rshift__, __rrshift__ = _both_ways(">>")
    __and__, __rand__ = _both_ways("&")
    __or__, __ror__ = _both_ways("|")
    __xor__, __rxor__ = _both_ways("^")
    __neg__, __invert__ = _arithmetic("-{}"), _arithmetic("~{}")

    def _refuse(self, *_: object) -> NoReturn:
        # This also keeps Numba from dropping a branch that other rules take.
        raise TypeError(f"{self.formula} has no value yet; test it inside a compiled function")

    __bool__ = __index__ = __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __hash__ = object.__hash__


class _Constants:
    def __getitem__(self, name: str) -> Any:
        return Constant(name)


CONSTANTS = _Constants()
"""By the names that are passed to `library.load`."""


def fill_in(code: str, values: dict[str, int]) -> str:
    numbers = {formula: str(eval(formula, {}, values)) for formula in set(_FORMULA.findall(code))}
    return _FORMULA.sub(lambda match: numbers[match[1]], code)
