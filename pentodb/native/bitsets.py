"""Sets of up to 64 things in an int64. (Numba makes a float of an int64 plus a uint64.)"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pentodb.native.cpu import has, target
from pentodb.native.intrinsics import WORD

# These CPUs have PEXT and PDEP, but run them far slower than the portable code.
_SLOW_BMI2 = ("bdver4", "znver1", "znver2")


@intrinsic
def without_lowest(_: Any, bits: Any) -> Any:
    """`bits & (bits - 1)`, which Numba would treat as an overflow for the top bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.and_(args[0], builder.sub(args[0], WORD(1)))

    return types.int64(types.int64), emit


@intrinsic
def shift_down(_: Any, bits: Any, places: Any) -> Any:
    """`bits >> places` with zeros shifted in."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.lshr(*args)

    return types.int64(types.int64, types.int64), emit


@intrinsic
def gather_bits(_: Any, bits: Any, mask: Any) -> Any:
    """The bits that `mask` selects, packed at the low end."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if _has_fast_bmi2():
            return _call_bmi2(builder, "pext", *args)
        return _gather_by_shifts(builder, *args)

    return types.int64(types.int64, types.int64), emit


@intrinsic
def nth_bit(_: Any, bits: Any, n: Any) -> Any:
    """The number of the set bit that has `n` set bits below it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits, n = args
        if _has_fast_bmi2():
            spread = _call_bmi2(builder, "pdep", builder.shl(WORD(1), n), bits)
            return builder.cttz(spread, ir.IntType(1)(1))
        found = WORD(0)
        for step in (32, 16, 8, 4, 2, 1):
            trial = builder.add(found, WORD(step))
            below = builder.ctpop(builder.shl(bits, builder.sub(WORD(64), trial)))
            found = builder.select(builder.icmp_unsigned("<=", below, n), trial, found)
        return found

    return types.int64(types.int64, types.int64), emit


def _has_fast_bmi2() -> bool:
    return has("bmi2") and target()[0] not in _SLOW_BMI2


def _call_bmi2(builder: Any, name: str, *args: Any) -> Any:
    kind = ir.FunctionType(WORD, [WORD, WORD])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.x86.bmi.{name}.64")
    return builder.call(function, args)


def _gather_by_shifts(builder: Any, bits: Any, mask: Any) -> Any:
    """Each bit moves down by the number of gaps below it: by 1, then 2, then 4 places, and so on.

    Most of the work depends only on the mask, and LLVM lifts that out of the callers' loops.
    """
    steps = [WORD(1 << power) for power in range(6)]
    bits = builder.and_(bits, mask)
    gaps = builder.shl(builder.not_(mask), WORD(1))
    for step in steps:
        odd = gaps
        for span in steps:
            odd = builder.xor(odd, builder.shl(odd, span))
        movers = builder.and_(odd, mask)
        mask = builder.or_(builder.xor(mask, movers), builder.lshr(movers, step))
        moving = builder.and_(bits, movers)
        bits = builder.or_(builder.xor(bits, moving), builder.lshr(moving, step))
        gaps = builder.and_(gaps, builder.not_(odd))
    return bits
