"""Vectors of 32-bit unsigned words for Numba, as plain LLVM operations that run on any CPU.

`&`, `|`, `^`, `+` and `*` work lane by lane, and a number on the right stands for every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

_WORD = ir.IntType(32)
_WORDS = types.CPointer(types.uint32)


class Lanes(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        self.llvm = ir.VectorType(_WORD, count)
        super().__init__(f"VerifierLanes{count}")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.llvm)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _spread(builder: Any, lanes: Lanes, value: Any) -> Any:
    if value.type == lanes.llvm:
        return value
    first = builder.insert_element(lanes.llvm(None), value, _WORD(0))
    return builder.shuffle_vector(first, first, lanes.llvm(None))


def _word_or_lanes(kind: Any) -> Any:
    return kind if isinstance(kind, Lanes) else types.uint32


def _address(builder: Any, words: Any, start: Any, lanes: Lanes) -> Any:
    return builder.bitcast(builder.gep(words, [start]), lanes.llvm.as_pointer())


def _zero(builder: Any, vector: Any) -> Any:
    return builder.icmp_unsigned("==", vector, vector.type(None))


@intrinsic
def words_at(_: Any, address: Any) -> Any:
    """A pointer to words. Unlike an array's, its indexing does not test for negative numbers."""
    return _WORDS(types.uintp), lambda _, b, __, v: b.inttoptr(v[0], _WORD.as_pointer())


@intrinsic
def advance(_: Any, words: Any, count: Any) -> Any:
    """The pointer `count` words further on."""
    return _WORDS(_WORDS, types.intp), lambda _, b, __, v: b.gep(v[0], [v[1]])


@intrinsic
def read(_: Any, words: Any, at: Any) -> Any:
    """`words[at]` as a signed number, as Numba makes floats of mixed signed and unsigned ones."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.zext(builder.load(builder.gep(values[0], [values[1]])), ir.IntType(64))

    return types.int64(_WORDS, types.intp), emit


@intrinsic(prefer_literal=True)
def load(_: Any, words: Any, start: Any, count: Any) -> Any:
    """`words[start : start + count]`. `count` is a constant."""
    lanes = Lanes(count.literal_value)

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.load(_address(builder, values[0], values[1], lanes), align=4)

    return lanes(_WORDS, types.intp, count), emit


@intrinsic
def store(_: Any, words: Any, start: Any, lanes: Any) -> Any:
    """Writes every lane to `words[start:]`."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> None:
        builder.store(values[2], _address(builder, values[0], values[1], lanes), align=4)

    return types.void(_WORDS, types.intp, lanes), emit


@intrinsic(prefer_literal=True)
def fill(_: Any, word: Any, count: Any) -> Any:
    """`count` copies of `word`."""
    lanes = Lanes(count.literal_value)
    return lanes(types.uint32, count), lambda _, b, __, v: _spread(b, lanes, v[0])


@intrinsic(prefer_literal=True)
def lane_numbers(_: Any, count: Any) -> Any:
    """0, 1, 2, ..."""
    lanes = Lanes(count.literal_value)
    return lanes(count), lambda *_: lanes.llvm(list(range(lanes.count)))


@intrinsic(prefer_literal=True)
def lane_bits(_: Any, count: Any) -> Any:
    """1, 2, 4, ..."""
    lanes = Lanes(count.literal_value)
    return lanes(count), lambda *_: lanes.llvm([1 << lane for lane in range(lanes.count)])


@intrinsic
def where_zero(_: Any, test: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if test == 0 else otherwise`."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        choices = [_spread(builder, test, value) for value in values[1:]]
        return builder.select(_zero(builder, values[0]), *choices)

    return test(test, _word_or_lanes(then), _word_or_lanes(otherwise)), emit


@intrinsic
def zero_lanes(_: Any, lanes: Any) -> Any:
    """Bit i is set if lane i is zero."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        bits = builder.bitcast(_zero(builder, values[0]), ir.IntType(lanes.count))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(lanes), emit


@intrinsic
def pack_where_zero(_: Any, test: Any, lanes: Any) -> Any:
    """The lanes in which `test` is zero, in order, followed by zeros."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        name = f"llvm.experimental.vector.compress.v{lanes.count}i32"
        chosen = _zero(builder, values[0])
        return _call(builder, name, lanes.llvm, values[1], chosen, lanes.llvm(None))

    return lanes(test, lanes), emit


@intrinsic
def smaller(_: Any, left: Any, right: Any) -> Any:
    """The minimum, lane by lane."""
    name = f"llvm.umin.v{left.count}i32"
    return left(left, right), lambda _, b, __, v: _call(b, name, left.llvm, *v)


@intrinsic
def smallest(_: Any, lanes: Any) -> Any:
    """The minimum over the lanes."""
    name = f"llvm.vector.reduce.umin.v{lanes.count}i32"
    return types.uint32(lanes), lambda _, b, __, v: _call(b, name, _WORD, *v)


@intrinsic
def count_bits(_: Any, value: Any) -> Any:
    """The number of set bits of an integer, or of each lane."""
    kind = value if isinstance(value, Lanes) else types.int64
    name = f"llvm.ctpop.v{value.count}i32" if isinstance(value, Lanes) else "llvm.ctpop.i64"
    return kind(kind), lambda _, b, __, v: _call(b, name, v[0].type, *v)


@intrinsic
def first_bit(_: Any, bits: Any) -> Any:
    """The number of the lowest set bit."""
    return types.int64(types.int64), lambda _, b, __, v: b.cttz(v[0], ir.IntType(1)(0))


@intrinsic
def read_shared(_: Any, address: Any) -> Any:
    """The 64-bit word at `address`, which another thread may write."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        pointer = builder.inttoptr(values[0], ir.IntType(64).as_pointer())
        return builder.load_atomic(pointer, "monotonic", 8)

    return types.int64(types.uintp), emit


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
            return getattr(builder, instruction)(values[0], _spread(builder, left, values[1]))

        return left(left, _word_or_lanes(right)), emit

    @overload(symbol, jit_options={"_nrt": False})
    def _(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if isinstance(left, Lanes) else None


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.add, "add")
_define(operator.mul, "mul")
