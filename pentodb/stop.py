"""A flag that ends searches in other threads."""

import ctypes


class Stop:
    """Set once, from any thread. Compiled code polls the 64-bit word at `address`."""

    def __init__(self) -> None:
        self._word = ctypes.c_int64(0)
        self.address = ctypes.addressof(self._word)

    def set(self) -> None:
        self._word.value = 1

    def is_set(self) -> bool:
        return bool(self._word.value)
