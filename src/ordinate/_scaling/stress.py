"""The stress of a whole map, estimated from all pairs among a fresh sample of its objects."""

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError, collected_warnings, warn
from ordinate._map.fitted import FittedMap
from ordinate._pairs.population import Population
from ordinate._pairs.training import read_training
from ordinate._transformations.ranks import RankRecipe
from ordinate._transformations.recipe import LocalRecipe

_SAMPLE = 2000


def sampled_stress(
    fitted: FittedMap, everyone: Population, among: Ints, points: Floats, rng: np.random.Generator
) -> float:
    """The model's own stress-1, `among` some of `everyone` at `points`. NaN if it has none."""
    placer, size = fitted.layout.placer, len(fitted.coordinates)
    # A neighbourhood means the same only in a sample as dense as the reference.
    if placer.routes is None and not isinstance(placer.rule, LocalRecipe | RankRecipe):
        size = min(size, _SAMPLE)
    rows = everyone.sample(size, rng, among)
    try:
        with collected_warnings():  # They would repeat those of the fit.
            given, n_jobs = everyone.as_input(rows), fitted.model.n_jobs
            _, pairs = read_training(given, None, n_components=1, copies=1, n_jobs=n_jobs)
            return fitted.stress_at(pairs, points[rows])
    except InputError as error:
        warn(f"stress_ is NaN, because a sample of {size:,} objects cannot be judged. {error}")
        return np.nan
