"""`Lanes` that are read from, and added to, scattered rows of a table.

A table has one row for each object, and an even number of columns. Two neighbouring columns move
as one load or store, which measures faster than the processor's own gather instructions.

The intrinsics here run only inside kernels, and none of them checks bounds.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ordinate._kernels.lanes import Lanes

_INDEX = ir.IntType(32)


def _shuffled(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    order = list(lanes)
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INDEX, len(order)), order))


def _cells(context: Any, builder: Any, signature: Any, values: Any) -> Iterator[tuple[Any, Any]]:
    """For each lane, a pointer to its two cells, and their type."""
    (table, _, _, rows), (stride, column, at) = signature.args[:4], values[1:3] + values[4:5]
    cells = builder.gep(context.make_array(table)(context, builder, values[0]).data, [column])
    numbers = builder.gep(context.make_array(rows)(context, builder, values[3]).data, [at])
    couple = ir.VectorType(context.get_value_type(table.dtype), 2)
    for lane in range(Lanes(table.dtype).count):
        row = builder.zext(builder.load(builder.gep(numbers, [_INDEX(lane)])), at.type)
        pointer = builder.gep(cells, [builder.mul(row, stride)])
        yield builder.bitcast(pointer, couple.as_pointer()), couple


def _arguments(table: Any, rows: Any) -> tuple[Any, ...] | None:
    fits = table.layout == rows.layout == "C" and rows.dtype == types.int32
    return (table, types.intp, types.intp, rows, types.intp) if fits else None


@intrinsic
def gather(_: Any, table: Any, stride: Any, column: Any, rows: Any, at: Any) -> Any:
    """Columns `column` and `column + 1` of the rows `rows[at:]`, as two `Lanes`.

    `stride` is the length of a row, which is quicker as a constant than as `table.shape[1]`.
    """
    lanes = Lanes(table.dtype)
    result = types.UniTuple(lanes, 2)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cells = _cells(context, builder, signature, values)
        parts = [builder.load(pointer, align=4, typ=couple) for pointer, couple in cells]
        while len(parts) > 2:
            both = range(2 * parts[0].type.count)
            halves = zip(parts[::2], parts[1::2], strict=True)
            parts = [_shuffled(builder, a, b, both) for a, b in halves]
        a, b = parts
        columns = [_shuffled(builder, a, b, range(odd, 2 * lanes.count, 2)) for odd in (0, 1)]
        return context.make_tuple(builder, result, columns)

    arguments = _arguments(table, rows)
    return arguments and (result(*arguments), generate)


@intrinsic
def scatter_subtract(
    _: Any, table: Any, stride: Any, column: Any, rows: Any, at: Any, a: Any, b: Any
) -> Any:
    """Take `a` and `b` off the cells that `gather` reads, lane by lane, so rows may repeat."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for lane, (pointer, couple) in enumerate(_cells(context, builder, signature, values)):
            amount = _shuffled(builder, values[5], values[6], (lane, lane + a.count))
            rest = builder.fsub(builder.load(pointer, align=4, typ=couple), amount)
            builder.store(rest, pointer, align=4)
        return context.get_dummy_value()

    arguments = _arguments(table, rows)
    return arguments and (types.void(*arguments, a, b), generate)
