"""Typed pointers into memory, which compiled code indexes with no bounds or reference counts."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def pointer_to(element: Any) -> Any:
    @intrinsic
    def at(_: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(signature.return_type))

        return types.CPointer(element)(types.int64), emit

    return at


words = pointer_to(types.int64)
halves = pointer_to(types.uint32)
shorts = pointer_to(types.uint16)
octets = pointer_to(types.uint8)
floats = pointer_to(types.float32)


@intrinsic(prefer_literal=True)
def scratch(_: Any, count: Any) -> Any:
    """Room for a constant number of words on the caller's stack. They are not cleared."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(ir.IntType(64), count.literal_value)

    return types.CPointer(types.int64)(count), emit


@intrinsic
def row_of(_: Any, matrix: Any, row: Any) -> Any:
    """A pointer to one row of a C-ordered array. Unlike a view, it costs nothing to pass on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(matrix)(context, builder, args[0])
        width = builder.extract_value(array.shape, 1) if matrix.ndim > 1 else args[1].type(1)
        return builder.gep(array.data, [builder.mul(args[1], width)])

    return types.CPointer(matrix.dtype)(matrix, types.int64), emit


@intrinsic
def address_of(_: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(args[0], ir.IntType(64))

    return types.int64(pointer), emit
