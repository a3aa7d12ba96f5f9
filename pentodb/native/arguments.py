"""What can be passed to compiled code: ints, C-ordered arrays, and named tuples of those.

All travel as a list of 64-bit words. An array is its address and then its shape.
It is NumPy's, or a writable memoryview, which spares a short command from loading NumPy.
"""

import ctypes
from collections.abc import Iterable
from typing import Annotated, Any

Column = Annotated[Any, "int64", 1]
Matrix = Annotated[Any, "int64", 2]
Bytes = Annotated[Any, "uint8", 1]
ByteMatrix = Annotated[Any, "uint8", 2]


class Packed:
    """Arguments as words. Pack a named tuple once, and pass this in its place."""

    def __init__(self, values: Iterable[Any]) -> None:
        self._kept = values = tuple(values)
        words: list[int] = []
        kinds: list[Any] = []
        for value in values:
            if isinstance(value, Packed):
                words.append(value.address)
                kinds.append(value.kinds)
            elif isinstance(value, memoryview):
                words += ctypes.addressof(ctypes.c_char.from_buffer(value)), *(value.shape or ())
                kinds.append((value.format, value.ndim))
            elif getattr(value, "ndim", 0):
                words += value.ctypes.data, *value.shape
                kinds.append((value.dtype.char, value.ndim) if value.flags.c_contiguous else None)
            else:
                words.append(value)
                kinds.append("int")
        self._words = (ctypes.c_int64 * len(words))(*words)
        self.address: int = ctypes.addressof(self._words)
        self.kinds: tuple[Any, ...] = tuple(kinds)
