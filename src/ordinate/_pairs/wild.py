"""The few objects that lie far beyond all others, and the input as it would be without them.

Every object is measured against a few probes, so the cost is linear and no sample can miss one.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError, collected_warnings, warn
from ordinate._core.triangle import objects_at, row_chunks
from ordinate._inputs.columns import Cells
from ordinate._metrics.extremes import FEWEST, GAP, beyond_gap, positive_medians, wild_cells
from ordinate._metrics.input import Input, chosen_again
from ordinate._metrics.lookup import MatrixLookup, among
from ordinate._pairs.population import Population
from ordinate._pairs.reference import prepared
from ordinate._pairs.weights import read_weights

_PROBES = 15
_CELLS_TO_LEARN_FROM = 2**22
_LEAST_TO_LEARN_FROM = 2000
_DETOURS = 6  # No metric makes a pair longer than a detour, and its square at most twice as long.
_ABSURD = 1000  # Times as far out as nine values in ten. No real long tail came near it.


@dataclass(frozen=True)
class Wild:
    """These `rows` are far from the `others`. `evidence` completes "They are outliers, with ...".

    `rest` and `weights` are the input without them. `everyone` has all objects, read as those are.
    """

    rows: Ints
    others: Ints
    rest: Input
    weights: Floats | None
    everyone: Input
    evidence: str


def find_wild(source: Input, weights: Any) -> Wild | None:
    """None if there are no such objects, which is usual."""
    is_list = source.metric.is_list(source.objects)
    if not (source.is_screened or is_list or source.n < FEWEST):
        # What is wrong with the input is for the fit to say.
        with suppress(InputError), collected_warnings(), np.errstate(all="ignore"):
            return _find(replace(source, is_screened=True), weights)
    return None


def without_wild_pairs(source: Input, weights: Any) -> Input:
    """A matrix with a gap for each value that its two objects' other values flatly contradict."""
    n, objects = source.n, source.objects
    is_matrix = source.metric.kind == "dissimilarity" and not source.metric.is_list(objects)
    if not is_matrix or source.steps or n < FEWEST:
        return source
    matrix, everyone = objects.items, Population.of(source.metric, objects)
    reach = _reach(everyone, read_weights(weights, n, objects.ids))
    # A detour by way of a typical object is as long as the reaches of both ends.
    floor, top = 2 * _DETOURS * np.fmin.reduce(reach), np.fmax.reduce(matrix, axis=None)
    if not floor < top < np.inf:
        return source
    places = np.nonzero(matrix > floor)
    i, j = places if matrix.ndim == 2 else objects_at(places[0], n)
    values = matrix[places]
    is_wild = values > _DETOURS * (reach[i] + reach[j])
    if not is_wild.any():
        return source
    tame = matrix.astype(np.result_type(matrix, np.float32))
    tame[tuple(each[is_wild] for each in places)] = np.nan
    if values[is_wild].min() < GAP * np.fmax.reduce(tame, axis=None):  # It is a long tail.
        return source
    worst = np.argmax(values)
    count = len(np.unique(np.sort([i[is_wild], j[is_wild]], axis=0), axis=1).T)
    warn(
        f"The dissimilarity of {objects.names(np.array([i[worst], j[worst]]))} is "
        f"{values[worst]:g}, which their others contradict, so it counts as missing. "
        + f"So do {count - 1:,} more like it. " * (count > 1)
        + "Check for a mistyped value or a code for 'missing'."
    )
    return replace(source, objects=replace(objects, items=tame))


def _find(source: Input, weights: Any) -> Wild | None:
    n, (numbers, names) = source.n, _numbers(source)
    cells = wild_cells(numbers)
    # Choose the metric and its scales without the wild cells, or they would mask themselves.
    tame = _only(source, np.delete(np.arange(n), list(cells))) if cells else source
    measured = _measured(_read_like(tame, source), tame)
    weights = read_weights(weights, n, source.objects.ids)
    reach = _reach(measured, weights)
    rows, evidence = beyond_gap(reach), []
    if len(rows):
        times = reach[rows].max() / np.nanmedian(reach)
        evidence.append(f"dissimilarities up to {times:,.0f} times the usual")
    if cells and tame.encoder and tame.encoder.metric == "mixed":
        # That metric clips extreme values, so its dissimilarities reveal nothing and the cells must
        # be judged. A value that it already reads as a code for "missing" is harmless.
        absurd = [row for row in wild_cells(numbers, _ABSURD) if _is_known(source, cells, row)]
        rows = np.union1d(rows, absurd).astype(int)
    if not len(rows):
        return None
    measured.metric.check(measured.objects.take(rows))
    if (row := next((row for row in rows.tolist() if row in cells), None)) is not None:
        evidence.append(f"{numbers[row, cells[row]]:g} in column {str(names[cells[row]])!r}")
    rest = _only(source, others := np.delete(np.arange(n), rows))
    weights = None if weights is None else among(weights, others, n)
    return Wild(rows, others, rest, weights, _read_like(rest, source), ", and ".join(evidence))


def _numbers(source: Input) -> tuple[Any, Any]:
    """A table's cells as they were typed, with NaN for what is no quantity, and its columns."""
    objects, encoder = source.objects, source.encoder
    if source.metric.kind != "features" or (encoder and encoder.takes_strings):
        return np.empty(0), None
    if encoder is None:
        is_named = objects.columns is not None
        return objects.items, objects.columns if is_named else range(objects.items.shape[1])
    table, numbers = _table(source), np.full((source.n, len(encoder.used)), np.nan, order="F")
    for k, (j, column) in enumerate(zip(encoder.used, encoder.features, strict=True)):
        if column.role == "quantity":
            cells = Cells(table.iloc[:, j])
            numbers[:, k] = replace(column, gap_codes=()).values(cells, is_new=False)
    return numbers, [column.name for column in encoder.features]


def _is_known(source: Input, cells: dict[int, int], row: int) -> bool:
    """Whether a wild cell counts as a value, and not as a code for a gap."""
    assert source.encoder is not None
    j = source.encoder.used[cells[row]]
    cell = Cells(_table(source).iloc[[row], j])
    return not np.isnan(source.encoder.columns[j].values(cell, is_new=False)[0])


def _table(source: Input) -> pd.DataFrame:
    return source.X if isinstance(source.X, pd.DataFrame) else pd.DataFrame(source.X)


def _only(source: Input, rows: Ints) -> Input:
    """The input as it would be if it had no other rows."""
    if source.encoder is not None and not source.encoder.takes_strings:
        return chosen_again(source, _table(source).iloc[rows])
    return Population.of(source.metric, source.objects).as_input(rows, source)


def _read_like(some: Input, source: Input) -> Input:
    if some.encoder is None or some.encoder is source.encoder:
        return source
    objects = some.encoder(_table(source), is_new=False)
    return replace(source, metric=some.metric, objects=objects, encoder=some.encoder)


def _measured(everyone: Input, tame: Input) -> Population:
    """With the steps and the metric fitted to the `tame` objects."""
    if (metric := everyone.metric).kind == "dissimilarity":
        return Population.read(everyone)[1]
    steps, objects = prepared(tame.objects, metric, tame.steps)
    width = max(1, objects.items.size // len(objects))
    stride = 1 + len(objects) // max(_LEAST_TO_LEARN_FROM, _CELLS_TO_LEARN_FROM // width)
    learnt = metric.learn(objects.take(slice(None, None, stride)))
    if tame is not everyone:
        objects = prepared(everyone.objects, metric, steps)[1]
    return Population(learnt, objects)


def _reach(everyone: Population, weights: Floats | None) -> Floats:
    """Each object's median dissimilarity to those probes from which it differs."""
    n, items = len(everyone), everyone.objects.items
    probes, reach = everyone.sample(_PROBES, np.random.default_rng(0)), np.empty(n)
    for run in row_chunks(n, max(_PROBES, items.size // n), 2**18):
        values = everyone.metric.between(items[run], items[probes])
        if weights is not None:
            counts = MatrixLookup(weights).between(np.arange(n)[run], probes) > 0
            values = np.where(counts, values, 0)
        reach[run] = positive_medians(values)
    return reach
