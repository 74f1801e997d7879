"""Functions that take NumPy arrays in Python and `Lanes` in kernels, so a loss is written once.

libm's `log` and `exp` work on one number at a time. Here they are polynomials on the float's
bits, good to a few units in the last place.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, overload

from ordinate._kernels.lanes import Lanes, call, lanewise

_LOG_2 = math.log(2)


def inverse_root(x: Any) -> Any:
    """1 / √x."""
    return 1 / np.sqrt(x)


def log(x: Any) -> Any:
    """The natural logarithm of a positive, normal number."""
    return np.log(x)


def exp(x: Any) -> Any:
    """eˣ. In a kernel it saturates instead of overflowing."""
    return np.exp(x)


def expm1(x: Any) -> Any:
    """eˣ − 1, accurate near 0."""
    return np.expm1(x)


def if_less(a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` where a < b, and `otherwise` elsewhere."""
    return np.where(a < b, then, otherwise)


@intrinsic
def _if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return lanewise(emit, a, b, then, otherwise)


def _constant(vector: Any, value: float) -> Any:
    return ir.Constant(vector, [value] * vector.count)


def _layout(lanes: Lanes) -> tuple[Any, int, int]:
    """The integer vector of the same size, the bits of the mantissa and the exponent's bias."""
    integers = ir.VectorType(ir.IntType(lanes.dtype.bitwidth), lanes.count)
    return (integers, 23, 127) if lanes.dtype == types.float32 else (integers, 52, 1023)


def _horner(builder: Any, x: Any, coefficients: list[float]) -> Any:
    value = _constant(x.type, coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        value = call(builder, "fmuladd", value, x, _constant(x.type, coefficient))
    return value


def _has_avx512() -> bool:
    _, _, features = cpu_target.target_context.codegen().magic_tuple()
    return "+avx512f" in features.split(",")


@intrinsic
def _inverse_root(_: Any, x: Any) -> Any:
    def divide(builder: Any, value: Any) -> Any:
        return builder.fdiv(_constant(value.type, 1.0), call(builder, "sqrt", value))

    def estimate(builder: Any, value: Any) -> Any:
        # The divider is the slowest unit. Each of Newton's steps doubles the estimate's 14 bits.
        single = x.dtype == types.float32
        arguments = [value, value, ir.IntType(x.count)(-1)]
        kind = ir.FunctionType(value.type, [argument.type for argument in arguments])
        name = f"llvm.x86.avx512.rsqrt14.{'ps' if single else 'pd'}.512"
        root = builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)
        for _ in range(1 if single else 2):
            product = builder.fneg(builder.fmul(value, root))
            error = call(builder, "fmuladd", product, root, _constant(value.type, 1.0))
            half = builder.fmul(root, _constant(value.type, 0.5))
            root = call(builder, "fmuladd", half, error, root)
        return root

    return lanewise(estimate if _has_avx512() else divide, x)


@intrinsic
def _log(_: Any, x: Any) -> Any:
    # x = 2ⁿ m with m in [√½, √2), and log m = 2 artanh s = 2 (s + s³/3 + …) for s = (m−1)/(m+1).
    integers, bits, _ = _layout(x)
    terms = 4 if bits == 23 else 10

    def emit(builder: Any, value: Any) -> Any:
        floats = value.type
        raw = builder.bitcast(value, integers)
        offset = builder.sub(raw, builder.bitcast(_constant(floats, math.sqrt(0.5)), integers))
        n = builder.ashr(offset, _constant(integers, bits))
        m = builder.bitcast(builder.sub(raw, builder.shl(n, _constant(integers, bits))), floats)
        one = _constant(floats, 1.0)
        s = builder.fdiv(builder.fsub(m, one), builder.fadd(m, one))
        series = _horner(builder, builder.fmul(s, s), [2 / (2 * i + 1) for i in range(terms)])
        whole = builder.fmul(builder.sitofp(n, floats), _constant(floats, _LOG_2))
        return call(builder, "fmuladd", s, series, whole)

    return lanewise(emit, x)


@intrinsic
def _exp_minus(_: Any, x: Any, subtrahend: Any) -> Any:
    # x = n log 2 + r, and eˣ − c = 2ⁿ (r + r²/2 + …) + (2ⁿ − c).
    integers, bits, bias = _layout(x)
    degree, limit = (7, 60.0) if bits == 23 else (13, 600.0)

    def emit(builder: Any, value: Any, subtrahend: Any) -> Any:
        floats = value.type
        for comparison, bound in (">", limit), ("<", -limit):
            beyond = builder.fcmp_ordered(comparison, value, _constant(floats, bound))
            value = builder.select(beyond, _constant(floats, bound), value)
        # Adding 1.5 × 2^bits rounds to a whole number, and leaves that number in the low bits.
        rounder = _constant(floats, 1.5 * 2**bits + bias)
        shifted = call(builder, "fmuladd", value, _constant(floats, 1 / _LOG_2), rounder)
        n = builder.fsub(shifted, rounder)
        scale = builder.shl(builder.bitcast(shifted, integers), _constant(integers, bits))
        scale = builder.bitcast(scale, floats)
        r = call(builder, "fmuladd", n, _constant(floats, -_LOG_2), value)
        series = _horner(builder, r, [1 / math.factorial(i + 1) for i in range(degree)])
        rest = builder.fsub(scale, subtrahend)
        return call(builder, "fmuladd", builder.fmul(scale, r), series, rest)

    return lanewise(emit, x, subtrahend)


overload(inverse_root)(lambda x: lambda x: _inverse_root(x))
overload(log)(lambda x: lambda x: _log(x))
overload(exp)(lambda x: lambda x: _exp_minus(x, 0.0))
overload(expm1)(lambda x: lambda x: _exp_minus(x, 1.0))
overload(if_less)(
    lambda a, b, then, otherwise: lambda a, b, then, otherwise: _if_less(a, b, then, otherwise)
)
