"""The columns of a table of abundances, placed among the objects in which they occur."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, listing, warn
from ordinate._inputs.ids import find_rows
from ordinate._metrics.features import as_numbers
from ordinate.diagnostics._tables import coordinates


def species_scores(map: Any, abundances: Any, *, expand: bool = False) -> pd.DataFrame:
    """Each column at the mean position of the objects, weighted by its abundance in them.

    Parameters
    ----------
    map : fitted estimator, DataFrame or array
    abundances : DataFrame, array or sparse matrix
        Objects × species, with no negative value. Rows are matched by id if both sides have ids.
    expand : bool
        Averages lie nearer the centre than the objects do. This stretches each axis until their
        weighted variance is that of the objects, as vegan's `metaMDS` does.

    Returns
    -------
    DataFrame
        The coordinates by species. One that never occurs is left out, with a warning.
    """
    frame = coordinates(map)
    amounts = as_numbers(abundances, accept_sparse="csr", dtype=np.float64)
    is_labelled = isinstance(abundances, pd.DataFrame)
    species = abundances.columns if is_labelled else pd.RangeIndex(amounts.shape[1])
    own = abundances.index if is_labelled else range(amounts.shape[0])
    rows = find_rows(frame.index, own, "abundances", "warn")
    points, amounts = frame.to_numpy()[rows >= 0], sparse.csr_array(amounts)[rows[rows >= 0]]
    if (bad := ~(np.isfinite(amounts.data) & (amounts.data >= 0))).any():
        names = listing(species[np.unique(amounts.indices[bad])])
        raise InputError(f"Abundances must be finite and not negative, unlike those of {names}.")
    totals = amounts.sum(axis=0)
    if not (occurs := totals > 0).any():
        raise InputError("All abundances are zero.")
    if not occurs.all():
        warn(f"Left out species that never occur: {listing(species[~occurs])}.")

    scores = (amounts.T @ points)[occurs] / totals[occurs, None]
    if expand:
        centre = np.average(scores, axis=0, weights=totals[occurs])
        wanted = _spread(points - centre, amounts.sum(axis=1))
        spread = _spread(scores - centre, totals[occurs])
        stretch = np.divide(wanted, spread, np.ones(len(centre)), where=spread > 1e-12 * wanted)
        scores = centre + (scores - centre) * stretch
    return pd.DataFrame(scores, species[occurs], frame.columns)


def _spread(deviations: Floats, weights: Floats) -> Floats:
    return np.sqrt(np.average(deviations**2, axis=0, weights=weights))
