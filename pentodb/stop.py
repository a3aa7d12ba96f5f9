"""A flag that ends searches in other threads."""

import ctypes

from pentodb.errors import Stopped


class Stop:
    """Cancels the calls that were given it, once `set` from any thread. They raise `Stopped`."""

    def __init__(self) -> None:
        self._word = ctypes.c_int64(0)
        self.address = ctypes.addressof(self._word)  # compiled code polls it

    def set(self) -> None:
        self._word.value = 1

    def is_set(self) -> bool:
        return bool(self._word.value)

    def check(self) -> None:
        if self._word.value:
            raise Stopped("the work was stopped")
