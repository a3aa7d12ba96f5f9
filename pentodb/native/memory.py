"""Typed pointers into the workspace, so that compiled code indexes with no checks or counting."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _pointer_to(element: Any) -> Any:
    @intrinsic
    def at(_: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(signature.return_type))

        return types.CPointer(element)(types.int64), emit

    return at


words = _pointer_to(types.int64)
halves = _pointer_to(types.uint32)
shorts = _pointer_to(types.uint16)
octets = _pointer_to(types.uint8)
floats = _pointer_to(types.float32)
