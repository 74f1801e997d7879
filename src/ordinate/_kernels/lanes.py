"""A Numba type for 64 bytes of floats, with arithmetic on all of them at once.

LLVM's loop vectoriser gives up on triangular loops that scatter into several arrays, and on any
call to `pow`. Code written with `Lanes` is vector code by construction. It is portable: LLVM
splits each operation to fit the registers that the processor has.

The intrinsics here run only inside kernels, and none of them checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)

# Rows that kernels read in whole vectors are padded to a multiple of the most lanes there are.
PADDING = 16
_LOOKAHEAD = 2048  # Bytes. The processor's own prefetching stops at the end of each page.
_INDEX = ir.IntType(32)


class Lanes(types.Type):
    """Sixteen float32 or eight float64."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.count = 512 // dtype.bitwidth
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _suffix(vector: Any) -> str:
    return f"v{vector.count}f{32 if vector.element == ir.FloatType() else 64}"


def call(builder: Any, name: str, *arguments: Any) -> Any:
    """Emit a call to an LLVM intrinsic that returns the type of its first argument."""
    vector = arguments[0].type
    kind = ir.FunctionType(vector, [argument.type for argument in arguments])
    name = f"llvm.{name}.{_suffix(vector)}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _spread(builder: Any, scalar: Any, count: int) -> Any:
    vector = ir.Constant(ir.VectorType(scalar.type, count), None)
    first = builder.insert_element(vector, scalar, _INDEX(0))
    return builder.shuffle_vector(first, vector, ir.Constant(ir.VectorType(_INDEX, count), None))


def lanewise(emit: Callable[..., Any], *operands: Any) -> Any:
    """Type an intrinsic whose operands are `Lanes` or scalars, which are spread to every lane."""
    lanes = next(operand for operand in operands if isinstance(operand, Lanes))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = [
            value
            if kind == lanes
            else _spread(builder, context.cast(builder, value, kind, lanes.dtype), lanes.count)
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return emit(builder, *vectors)

    return lanes(*operands), generate


def _define_operator(instruction: str, *functions: Any) -> None:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=["contract"])

    def result(a: Any, b: Any) -> Any:
        return next((operand for operand in (a, b) if isinstance(operand, Lanes)), None)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return lanewise(emit, *signature.args)[1](context, builder, signature, values)

    for function in functions:
        type_callable(function)(lambda _: result)
        for operands in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
            lower_builtin(function, *operands)(generate)


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv)


@intrinsic
def add_product(_: Any, start: Any, a: Any, b: Any) -> Any:
    """start + a b in one instruction, even where the product is also used elsewhere."""
    return lanewise(lambda builder, c, a, b: call(builder, "fmuladd", a, b, c), start, a, b)


@intrinsic
def width(_: Any, like: Any) -> Any:
    """The number of lanes in `like`."""
    return types.intp(like), lambda context, *_: context.get_constant(types.intp, like.count)


@intrinsic
def filled(_: Any, value: Any, like: Any) -> Any:
    """`value` in every lane, at the precision of `like`, an array or `Lanes`."""
    lanes = Lanes(like.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        scalar = context.cast(builder, values[0], signature.args[0], lanes.dtype)
        return _spread(builder, scalar, lanes.count)

    return lanes(value, like), generate


def _address(context: Any, builder: Any, signature: Any, values: Any, count: int) -> Any:
    """Point to a vector of `count` elements at `array.flat[offset]`, the first two arguments."""
    array = signature.args[0]
    data = context.make_array(array)(context, builder, values[0]).data
    vector = ir.VectorType(context.get_value_type(array.dtype), count)
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer()), vector


def _convert(context: Any, builder: Any, vector: Any, array: Any, lanes: Lanes) -> Any:
    if array.dtype == lanes.dtype:
        return vector
    change = builder.fpext if lanes.dtype == types.float64 else builder.fptrunc
    return change(vector, context.get_value_type(lanes))


@intrinsic
def load(_: Any, array: Any, offset: Any, like: Any) -> Any:
    """Read lanes from `array.flat[offset:]`, at the precision of `like`."""
    lanes = Lanes(like.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, vector = _address(context, builder, signature, values, lanes.count)
        return _convert(context, builder, builder.load(pointer, align=4, typ=vector), array, lanes)

    return (lanes(array, types.intp, like), generate) if array.layout == "C" else None


@intrinsic
def load_part(_: Any, array: Any, offset: Any, first: Any, stop: Any, fill: Any) -> Any:
    """`load` for the lanes in `range(first, stop)`. The rest touch no memory and are `fill`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, vector = _address(context, builder, signature, values, fill.count)
        mask = _mask(builder, values[2], values[3], fill.count)
        arguments = [pointer, _INDEX(4), mask, ir.Constant(vector, None)]
        kind = ir.FunctionType(vector, [argument.type for argument in arguments])
        name = f"llvm.masked.load.{_suffix(vector)}.p0"
        read = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)
        return builder.select(mask, _convert(context, builder, read, array, fill), values[4])

    signature = fill(array, types.intp, types.intp, types.intp, fill)
    return (signature, generate) if array.layout == "C" else None


@intrinsic
def part(_: Any, value: Any, first: Any, stop: Any, fill: Any) -> Any:
    """`value` in the lanes of `range(first, stop)`, and `fill` in the rest."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = _mask(builder, values[1], values[2], value.count)
        return builder.select(mask, values[0], values[3])

    return value(value, types.intp, types.intp, value), generate


def _mask(builder: Any, first: Any, stop: Any, count: int) -> Any:
    lane = ir.Constant(ir.VectorType(_INDEX, count), list(range(count)))
    first, stop = (_spread(builder, builder.trunc(end, _INDEX), count) for end in (first, stop))
    return builder.and_(
        builder.icmp_signed(">=", lane, first), builder.icmp_signed("<", lane, stop)
    )


@intrinsic
def fetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to fetch the cache line of `array.flat[offset]`, harmlessly if there is none."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, _ = _address(context, builder, signature, values, 1)
        line = builder.bitcast(pointer, cgutils.voidptr_t)
        arguments = [line, _INDEX(0), _INDEX(3), _INDEX(1)]  # To read, kept near, as data.
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments
        )
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


@register_jitable
def prefetch(array: Any, offset: int) -> None:
    """`fetch` what lies well past this offset, for an array that is read from end to end."""
    fetch(array, offset + _LOOKAHEAD // array.itemsize)


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write lanes to `array.flat[offset:]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, _ = _address(context, builder, signature, values, value.count)
        builder.store(values[2], pointer, align=4)
        return context.get_dummy_value()

    fits = array.layout == "C" and array.dtype == value.dtype
    return (types.void(array, types.intp, value), generate) if fits else None


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes, added pairwise in a fixed order."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, count = values[0], value.count
        while count > 1:
            count //= 2
            kind = ir.VectorType(_INDEX, count)
            halves = [ir.Constant(kind, list(range(at, at + count))) for at in (0, count)]
            vector = builder.fadd(*(builder.shuffle_vector(vector, vector, h) for h in halves))
        return builder.extract_element(vector, _INDEX(0))

    return value.dtype(value), generate


@intrinsic
def lanes_below(_: Any, value: Any, bound: Any) -> Any:
    """A number whose bit k is set if lane k is less than the scalar `bound`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_less = builder.fcmp_ordered("<", values[0], _spread(builder, values[1], value.count))
        return builder.zext(builder.bitcast(is_less, ir.IntType(value.count)), ir.IntType(64))

    return types.int64(value, value.dtype), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, in a number that is not 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate
