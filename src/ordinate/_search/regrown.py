"""A search whose map has grown. Its trials stay those of the objects that it was tuned on."""

from dataclasses import replace

import numpy as np

from ordinate._core.arrays import Ints
from ordinate._fitting.model import estimator_of
from ordinate._map.fitted import FittedMap
from ordinate._map.mapper import adopt, holding
from ordinate._search.stops import STOPS, history_of


def tuned_rows(search: STOPS) -> Ints:
    is_whole = search.tuned_rows_ is None
    return np.arange(len(search.embedding_)) if is_whole else np.asarray(search.tuned_rows_)


@holding.register
def _(search: STOPS, fitted: FittedMap, places: Ints | None = None) -> None:
    best, rows = estimator_of(fitted), tuned_rows(search)
    among = rows = rows if places is None else places[rows]
    if fitted.strays is not None:
        others = fitted.strays.others(len(fitted.coordinates))
        among = np.minimum(np.searchsorted(others, rows), len(others) - 1)
    is_whole = len(rows) == len(best.embedding_)
    history = history_of(search)._replace(
        rows=None if is_whole else among,
        final=replace(fitted, strays=None, everyone=None),
        strays=fitted.strays,
        everyone=fitted.everyone,
    )
    adopt(search, history, fitted.everyone or fitted.reference)
    search.best_estimator_, search.tuned_rows_ = best, None if is_whole else rows
    search.embedding_, search.stress_ = best.embedding_.copy(), best.stress_
