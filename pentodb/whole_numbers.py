"""Checks an argument that must be a whole number."""

import operator
from typing import Any

from pentodb.errors import InputError


def whole_number(value: Any, name: str, least: int | None = None, most: int | None = None) -> int:
    """The value as an int. NumPy's integers count as whole numbers; 2.0 and "2" do not."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r:.40}") from None
    if least is not None and (number < least or (most is not None and number > most)):
        allowed = f"{least} or more" if most is None else f"from {least} to {most}"
        raise InputError(f"{name} must be {allowed}, not {number}")
    return number
