"""How much of the dissimilarities each column makes, and whether one or two decide them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._inputs.objects import Objects
from ordinate._metrics.encoder import Encoder
from ordinate._metrics.extremes import wild_cells
from ordinate._metrics.metric import Metric

_MOST_CELLS, _MANY_COLUMNS = 2**20, 5
_OF_VARIANCE, _OF_TOTAL = 0.8, 0.6
_OF_FEW, _OF_TWO = 0.95, 0.98  # Of the variance: for one of a few columns, and for two of many.


def column_table(metric: Metric, objects: Objects, encoder: Encoder | None) -> pd.DataFrame | None:
    """Each column's role, its share and any reason for them. None if the objects are no rows."""
    if encoder is None and (metric.kind != "features" or not metric.is_one_set):
        return None
    if encoder is None:
        width = objects.items.shape[1]
        words = getattr(metric, "nominal", ())
        roles = ["group" if j in words else "quantity" for j in range(width)]
        table = {"role": roles, "share": _shares(metric, objects), "reason": ""}
        return pd.DataFrame(
            table, range(width) if objects.columns is None else list(objects.columns)
        )
    if not (columns := encoder.columns):
        return None
    shares = np.zeros(len(columns))
    if encoder.takes_strings:
        shares[encoder.used] = 1 / len(encoder.used)
    else:
        is_mixed = encoder.shares is not None
        shares[encoder.used] = encoder.shares if is_mixed else _shares(metric, objects)
    table = {
        "role": [c.role for c in columns],
        "share": shares,
        "reason": [c.reason for c in columns],
    }
    return pd.DataFrame(table, [column.name for column in columns])


def _shares(metric: Metric, objects: Objects) -> Floats:
    """Of the variance, or of all abundance. NaN under a metric that is no sum over columns."""
    name, items = getattr(metric, "name", None), objects.items
    if name not in ("euclidean", "cityblock", "braycurtis"):
        return np.full(items.shape[1], np.nan)
    sample: Any = items[:: 1 + min(items.shape[0] // 1000, items.size // _MOST_CELLS)].astype(float)
    if not sparse.issparse(sample):
        sample = np.ma.masked_invalid(sample) if not np.isfinite(sample).all() else sample
    sample = abs(sample) if name == "braycurtis" else sample
    sample = sample / (abs(sample).max() or 1)
    if name == "braycurtis":
        sizes = sample.sum(axis=0)
    elif sparse.issparse(sample):
        sizes = sample.power(2).mean(axis=0) - sample.mean(axis=0) ** 2
    else:
        sizes = sample.var(axis=0)
    sizes = np.ma.filled(sizes, 0)
    return sizes / (sizes.sum() or 1)


def dominance(metric: Metric, objects: Objects) -> str | None:
    """A warning, if there is cause for one."""
    width = objects.items.shape[1]
    if sparse.issparse(objects.items) and width > _MOST_CELLS:  # Empty columns must cost nothing.
        return None
    if getattr(metric, "name", None) == "braycurtis":
        limits, what = {1: _OF_TOTAL} if width >= _MANY_COLUMNS else {}, "all abundance"
        advice = (
            "If it is no species, ignore it. To let rarer ones count, pass --sqrt --metric "
            "braycurtis (prepare='sqrt', metric='braycurtis')."
        )
    else:
        limits = {1: _OF_VARIANCE, 2: _OF_TWO} if width >= _MANY_COLUMNS else {1: _OF_FEW}
        what = "the variance"
        advice = "If the columns have different units, pass --metric mixed (metric='mixed')."
    shares = _shares(metric, objects) if width >= 3 else np.zeros(width)
    # A wild cell has a warning of its own, and says nothing of its column's unit.
    if shares.max() > _OF_TOTAL and (wild := list(wild_cells(objects.items))):
        shares = _shares(metric, objects.take(np.delete(np.arange(len(objects)), wild)))
    for count, limit in limits.items():
        largest = np.argsort(-shares, kind="stable")[:count]
        if (share := shares[largest].sum()) >= limit:
            names = largest.tolist() if objects.columns is None else objects.columns[largest]
            named, s = " and ".join(map(repr, names)), "s" * (count == 1)
            return (
                f"Column{'s' * (count > 1)} {named} hold{s} {share:.0%} of {what}, and so mostly "
                f"make{s} the map. {advice}"
            )
    return None
