"""Word operations that Numba lacks. LLVM picks the CPU's own instruction where there is one."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

WORD = ir.IntType(64)
ENTRY = ir.FunctionType(WORD, [WORD])  # it takes the address of `Packed` arguments


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """The number of set bits of a uint64, as an int64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), emit


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The number of the lowest set bit of a nonzero uint64, as an int64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(types.uint64), emit


@intrinsic
def highest_bit(_: Any, word: Any) -> Any:
    """The number of the highest set bit of a nonzero uint64, as an int64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.xor(builder.ctlz(args[0], ir.IntType(1)(1)), WORD(63))

    return types.int64(types.uint64), emit


@intrinsic
def atomic_load(_: Any, address: Any) -> Any:
    """The int64 at an address, read afresh each time: how a search sees `Stop`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], WORD.as_pointer())
        return builder.load_atomic(pointer, "monotonic", 8)

    return types.int64(types.int64), emit


@intrinsic
def call_entry(_: Any, function: Any, arguments: Any) -> Any:
    """Calls the `entry` at an address, of another library, with the words at a pointer."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        callee = builder.inttoptr(args[0], ENTRY.as_pointer())
        return builder.call(callee, [builder.ptrtoint(args[1], WORD)])

    return types.int64(types.int64, types.CPointer(types.int64)), emit
