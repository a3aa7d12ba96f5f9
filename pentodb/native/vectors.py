"""A fixed-length vector type for Numba.

It lowers to LLVM's generic vectors, which become AVX-512, AVX2, NEON or scalar code as the CPU
allows. A scalar operand stands for a vector of copies. A set of lanes is an int64 bit mask.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from pentodb.native.cpu import has
from pentodb.native.intrinsics import WORD

_INDEX = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, element: Any, lanes: int) -> None:
        self.element, self.lanes = element, lanes
        self.is_float = isinstance(element, types.Float)
        super().__init__(f"Vector({element} x {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.lanes))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, kind: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    empty = context.get_value_type(kind)(None)
    first = builder.insert_element(
        empty, context.cast(builder, value, given, kind.element), _INDEX(0)
    )
    return builder.shuffle_vector(first, empty, ir.VectorType(_INDEX, kind.lanes)(None))


def _operands(context: Any, builder: Any, kinds: Any, args: Any) -> list[Any]:
    pairs = zip(args, kinds, strict=True)
    return [_as_vector(context, builder, value, given, kinds[0]) for value, given in pairs]


def _call(builder: Any, name: str, kind: Vector, result: Any, args: list[Any]) -> Any:
    name += f".v{kind.lanes}{'f' if kind.is_float else 'i'}{kind.element.bitwidth}"
    function = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, function, name), args)


def _define(operation: Any, emit: Callable[[Any, Vector, Any, Any], Any]) -> None:
    @type_callable(operation)
    def typing(_: Any) -> Any:
        return lambda left, right: left if isinstance(left, Vector) else None

    @lower_builtin(operation, Vector, Vector)
    @lower_builtin(operation, Vector, types.Number)
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = _operands(context, builder, signature.args, args)
        return emit(builder, signature.args[0], left, right)


def _arithmetic(name: str) -> Any:
    def emit(builder: Any, kind: Vector, left: Any, right: Any) -> Any:
        return getattr(builder, f"f{name}" if kind.is_float else name)(left, right)

    return emit


def _compare(builder: Any, kind: Vector, relation: str, left: Any, right: Any) -> Any:
    compare = builder.fcmp_ordered if kind.is_float else builder.icmp_unsigned
    return compare(relation, left, right)


for _operator, _name in [
    (operator.and_, "and_"),
    (operator.or_, "or_"),
    (operator.xor, "xor"),
    (operator.lshift, "shl"),
    (operator.rshift, "lshr"),
    (operator.add, "add"),
    (operator.sub, "sub"),
    (operator.mul, "mul"),
]:
    _define(_operator, _arithmetic(_name))


def _extreme(relation: str) -> Any:
    @intrinsic
    def choose(_: Any, vector: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            left, right = _operands(context, builder, signature.args, args)
            return builder.select(_compare(builder, vector, relation, left, right), left, right)

        return vector(vector, other), emit

    return choose


larger, smaller = _extreme(">"), _extreme("<")  # of the two, in each lane


@intrinsic(prefer_literal=True)
def load(_: Any, pointer: Any, lanes: Any) -> Any:
    """The first `lanes` elements at a pointer. `lanes` must be a constant."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    kind = Vector(pointer.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(args[0], context.get_value_type(kind).as_pointer())
        return builder.load(address, align=1)

    return kind(pointer, lanes), emit


@intrinsic
def store(_: Any, pointer: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[1], builder.bitcast(args[0], args[1].type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(types.CPointer(vector.element), vector), emit


@intrinsic
def convert(_: Any, vector: Any, element: Any) -> Any:
    """Small non-negative numbers as another element type. Floats can become only integers."""
    kind = Vector(element.instance_type, vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = context.get_value_type(kind)
        if vector.is_float:
            return builder.fptosi(args[0], result)
        width = kind.element.bitwidth
        resize = builder.trunc if width < vector.element.bitwidth else builder.zext
        resized = resize(args[0], ir.VectorType(ir.IntType(width), kind.lanes))
        return builder.sitofp(resized, result) if kind.is_float else resized

    return kind(vector, element), emit


@intrinsic
def popcounts(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "llvm.ctpop", vector, args[0].type, [args[0]])

    return vector(vector), emit


def _lanes_where(relation: str) -> Any:
    @intrinsic
    def lanes(_: Any, vector: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            operands = _operands(context, builder, signature.args, args)
            flags = _compare(builder, vector, relation, *operands)
            return builder.zext(builder.bitcast(flags, ir.IntType(vector.lanes)), WORD)

        return types.int64(vector, other), emit

    return lanes


lanes_equal = _lanes_where("==")
lanes_above = _lanes_where(">")


def _flags(builder: Any, lanes: Any, kind: Vector) -> Any:
    """A bit mask as a vector of booleans."""
    width = kind.element.bitwidth
    if has("avx512bw") or width == 8 or kind.lanes < width:
        mask = builder.trunc(lanes, ir.IntType(kind.lanes))
        return builder.bitcast(mask, ir.VectorType(ir.IntType(1), kind.lanes))
    # Without mask registers, each lane gets the part of the mask that has its bit, and tests that.
    element, every = ir.IntType(width), range(kind.lanes)
    parts = ir.VectorType(element, kind.lanes // width)(None)
    for part in range(kind.lanes // width):
        value = builder.trunc(builder.lshr(lanes, WORD(part * width)), element)
        parts = builder.insert_element(parts, value, _INDEX(part))
    whose = ir.VectorType(_INDEX, kind.lanes)([lane // width for lane in every])
    bits = ir.VectorType(element, kind.lanes)([1 << lane % width for lane in every])
    copies = builder.shuffle_vector(parts, parts, whose)
    return builder.icmp_unsigned("==", builder.and_(copies, bits), bits)


@intrinsic
def blend(_: Any, lanes: Any, vector: Any, other: Any) -> Any:
    """`vector` in the given lanes, and `other` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = _flags(builder, args[0], vector)
        return builder.select(flags, *_operands(context, builder, signature.args[1:], args[1:]))

    return vector(types.int64, vector, other), emit


def _reduction(on_integers: str, combine: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def reduce(_: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            value, lanes = args[0], vector.lanes
            if not vector.is_float:
                name = f"llvm.vector.reduce.{on_integers}"
                return builder.zext(_call(builder, name, vector, value.type.element, [value]), WORD)
            while lanes := lanes // 2:
                halves = [ir.VectorType(_INDEX, lanes)([*range(i, i + lanes)]) for i in (0, lanes)]
                value = combine(builder, *(builder.shuffle_vector(value, value, h) for h in halves))
            return builder.extract_element(value, _INDEX(0))

        return (vector.element if vector.is_float else types.int64)(vector), emit

    return reduce


least = _reduction("umin", lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
greatest = _reduction("umax", lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
total = _reduction("add", lambda b, x, y: b.fadd(x, y))
