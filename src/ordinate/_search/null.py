"""The null check: how much structure the same search finds in data that have none."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.errors import InputError
from ordinate._dissimilarity.objects import Objects
from ordinate._dissimilarity.pairs import Pairs, make_pairs
from ordinate._search.stoploss import Stoploss
from ordinate._search.trial import Trial


def shuffled_columns(objects: Objects, metric: Any, rng: np.random.Generator) -> Objects:
    """Each feature keeps its values and loses its relation to the others."""
    table = objects.items.toarray() if sparse.issparse(objects.items) else objects.items
    for _ in range(
        100
    ):  # A shuffle can leave a sample empty, for which some metrics are undefined.
        shuffled = replace(objects, items=rng.permuted(table, axis=0))
        try:
            metric.check(shuffled)
        except InputError:
            continue
        return shuffled
    raise InputError(
        "The null check cannot shuffle these features without emptying a sample. Pass their "
        "dissimilarities with metric='precomputed', which are shuffled instead."
    )


def shuffled_pairs(pairs: Pairs, rng: np.random.Generator) -> Pairs:
    """The known dissimilarities keep their values and are dealt out to the pairs at random."""
    values = pairs.values.copy()
    known = ~np.isnan(values)
    values[known] = rng.permutation(values[known])
    return make_pairs(values, pairs.unit, pairs.weights)


def null_table(chosen: Trial, nulls: Sequence[Trial], stoploss: Stoploss) -> Any:
    """For each criterion, the chosen map's value among those chosen on shuffled data.

    The p-value is the share of all searches, the real one included, that did at least as well.
    """
    rows = {}
    for name, weight in stoploss.weights.items():
        observed, *values = (t.indices.get(name, t.stress) for t in (chosen, *nulls))
        if np.isnan(observed):
            continue
        sign = 1 if name == "stress" or weight > 0 else -1
        as_good = sum(sign * value <= sign * observed for value in values)
        rows[name] = {
            "observed": observed,
            "null_mean": np.mean(values),
            "null_min": min(values),
            "null_max": max(values),
            "p_value": (1 + as_good) / (1 + len(values)),
        }
    return pd.DataFrame.from_dict(rows, orient="index")
