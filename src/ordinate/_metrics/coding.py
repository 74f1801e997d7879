"""How each column of a mixed table becomes the numbers that the mixed metric compares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError
from ordinate._core.triangle import row_chunks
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
    groups = [j for j, column in enumerate(columns) if column.role == "group"]
    others = [j for j, column in enumerate(columns) if column.role != "group"]
    found = [_coded(columns[j], values[j], importance[j]) for j in others]
    coded = dict(zip(others, found, strict=True))
    quantities = [each.block[0] for each in found if len(each.block) == 1]
    weights = group_weights([values[j] for j in groups], quantities)
    for j, weight in zip(groups, weights, strict=True):
        # Rounded coarsely, so that round-off in the weight cannot reach the map.
        coding = GroupCoding(float(on_grain(np.rint(weight * 1024) / 1024 * importance[j])))
        typical = [coding.weight * mean_mismatch(values[j])]
        coded[j] = _Coded(coding, coding(values[j])[None], typical, [coding.weight])

    codings, blocks, typicals, caps = zip(*(coded[j] for j in range(len(columns))), strict=True)
    metric = MixedMetric(np.concatenate(caps), on_grain(np.concatenate(typicals)))
    items = np.empty((len(values[0]), len(metric.caps)))
    for rows in row_chunks(*items.shape, 2**16):  # A run that fits the cache is quick to turn.
        items[rows] = np.concatenate([block[:, rows] for block in blocks]).T
    sizes = np.array(list(map(sum, typicals)))
    return list(codings), metric, items, sizes / (sizes.sum() or 1)


class _Coded(NamedTuple):
    """A column as one row of `block`, or as several if it is text, with a figure for each."""

    coding: Coding
    block: Floats
    typical: list[float]
    caps: list[float]


def _coded(column: Column, values: Any, importance: float) -> _Coded:
    if column.role == "text":
        coding = _text_coding(values, importance)
        block = coding(values).T
        typical = [mean_difference(_in_order(axis)) for axis in block]
        return _Coded(coding, block, typical, [np.inf] * len(block))
    # Infinity has no say in the scale, and ends up at its end as any wild value does.
    if not len(ordered := _in_order(values)):
        raise InputError(f"Column {column.name!r} has no finite number.")
    taming = Taming.of(ordered, importance)
    return _Coded(taming, taming(values)[None], [mean_difference(taming(ordered))], [np.inf])


def _in_order(values: Floats) -> Floats:
    return np.sort(values[np.isfinite(values)])


def _text_coding(cells: Cells, importance: float) -> TextCoding:
    plain = TextCoding(Vocabulary.of(cells.text.to_pylist(), _TEXT_AXES), 1.0)
    size = sum(mean_difference(_in_order(axis)) for axis in plain(cells).T)
    return plain._replace(factor=_TEXT_WEIGHT * importance / (size or 1))
