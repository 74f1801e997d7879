"""How each column of a mixed table becomes the numbers that the mixed metric compares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError
from ordinate._inputs.columns import Cells, Column
from ordinate._metrics.mixed import (
    MixedMetric,
    Taming,
    group_weights,
    mean_difference,
    mean_mismatch,
    on_grain,
)
from ordinate._metrics.texts import Vocabulary

_TEXT_AXES = 24
_TEXT_WEIGHT = 4.0  # A sentence says about as much as this many quantities.


@saved("group_coding")
class GroupCoding(NamedTuple):
    """Sets the groups' codes `weight` apart, which is the most that two of them can differ by."""

    weight: float

    def __call__(self, codes: Floats) -> Floats:
        return codes * self.weight


@saved("text_coding")
class TextCoding(NamedTuple):
    vocabulary: Vocabulary
    factor: float

    def __call__(self, cells: Cells) -> Floats:
        vectors = self.vocabulary(cells.text.to_pylist()).astype(np.float64)
        return cells.by_row(on_grain(self.factor * vectors))


Coding = Taming | GroupCoding | TextCoding


def learn_codings(
    columns: Sequence[Column], values: Sequence[Any], importance: Sequence[float]
) -> tuple[list[Coding], MixedMetric, Floats, Floats]:
    """The codings of the columns, their metric, the coded table, and each column's share of it.

    `values` has an array for each column, or its `Cells` if it is text.
    """
    codings: dict[int, Coding] = {}
    blocks, typical = {}, {}
    groups = [j for j, column in enumerate(columns) if column.role == "group"]
    for j in (j for j, column in enumerate(columns) if column.role != "group"):
        if columns[j].role == "text":
            codings[j] = _text_coding(values[j], importance[j])
        else:
            codings[j] = Taming.of(_in_order(_finite(columns[j], values[j])), importance[j])
        blocks[j] = codings[j](values[j]).reshape(len(values[j]), -1).T
        typical[j] = [mean_difference(_in_order(each)) for each in blocks[j]]
    quantities = [block[0] for block in blocks.values() if len(block) == 1]
    caps = {j: [np.inf] * len(block) for j, block in blocks.items()}
    for j, weight in zip(
        groups, group_weights([values[j] for j in groups], quantities), strict=True
    ):
        # Coarser than the grain, so that round-off in the weight cannot reach the map.
        weight = float(on_grain(np.rint(weight * 1024) / 1024 * importance[j]))
        codings[j], caps[j] = GroupCoding(weight), [weight]
        blocks[j], typical[j] = codings[j](values[j])[None], [weight * mean_mismatch(values[j])]

    def joined(parts: dict[int, Any]) -> Floats:
        return np.concatenate([parts[j] for j in range(len(columns))])

    metric = MixedMetric(joined(caps), on_grain(joined(typical)))
    sizes = np.array([sum(typical[j]) for j in range(len(columns))])
    items = np.ascontiguousarray(joined(blocks).T)
    return [codings[j] for j in range(len(columns))], metric, items, sizes / (sizes.sum() or 1)


def _in_order(values: Floats) -> Floats:
    return np.sort(values[values == values])


def _finite(column: Column, values: Floats) -> Floats:
    """Infinity is the end of the scale, as any wild value is."""
    if not (is_finite := np.isfinite(values)).any():
        raise InputError(f"Column {column.name!r} has no finite number.")
    return values[is_finite]


def _text_coding(cells: Cells, importance: float) -> TextCoding:
    plain = TextCoding(Vocabulary.of(cells.text.to_pylist(), _TEXT_AXES), 1.0)
    size = sum(mean_difference(_in_order(axis)) for axis in plain(cells).T)
    return plain._replace(factor=_TEXT_WEIGHT * importance / (size or 1))
