"""All the eigenvalues of classical scaling."""

from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError
from ordinate._core.memory import check_memory
from ordinate._map.mapper import Mapper
from ordinate._pairs.graphs import filled_values
from ordinate._placement.placer import Gower
from ordinate._solver.spectrum import all_eigenvalues
from ordinate.diagnostics._fit import Fit


def spectrum(classical: Mapper, X: Any = None, *, weights: Any = None) -> Floats:
    """All n eigenvalues, falling. Negative ones show how far the data are from Euclidean.

    Parameters
    ----------
    classical : fitted ClassicalMDS or Isomap
    X, weights
        What was passed to `fit`. Only precomputed dissimilarities of over 1,500 objects must be
        given again.
    """
    fit = Fit.of(classical)
    axes, placer = fit.map.layout.axes, fit.map.layout.placer
    if axes is None or not isinstance(placer.rule, Gower):
        name = type(fit.model).__name__
        raise InputError(f"Only ClassicalMDS and Isomap have eigenvalues, and this is {name}.")
    if axes.spectrum is not None:
        return axes.spectrum.copy()
    n = len(placer.anchors)
    check_memory(24 * n * n, f"The spectrum of {n:,} objects")
    values = filled_values(fit.measure(X, weights).mapped, exact=True)
    return all_eigenvalues(np.sqrt(placer.rule.squares(values))) * placer.scale * placer.scale
