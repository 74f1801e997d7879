"""The diagnostics that need many refits, which only a small map can afford."""

from typing import Any

import numpy as np

from ordinate import diagnostics
from ordinate._core.errors import collected_warnings
from ordinate._fitting.model import Model, estimator_of
from ordinate._pairs.pairs import Pairs
from ordinate.diagnostics import PermutationTest
from ordinate.diagnostics._columns import has_columns
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._refits import refit

LEAST_REPEATS = 19  # With fewer, p cannot fall to 0.05.
_SECOND_LEVEL = 0.02  # Stricter, because a second test is a second chance of a false alarm.
_STEPS_PER_TEST = 6000
_MOST_CELLS_TO_SHUFFLE = 200_000
_MOST_AXES = 8


class Resampling:
    """`count` is how many refits a test may have."""

    def __init__(self, fit: Fit, pairs: Pairs, X: Any, weights: Any) -> None:
        self.fit, self.pairs, self.X, self.weights = fit, pairs, X, weights
        self.single = self._single()
        self.count = min(99, _STEPS_PER_TEST // max(1, getattr(self.single, "n_iter_", 1)))

    def jackknife(self) -> diagnostics.Stability:
        options = {"n_groups": self.count, "weights": self.weights}
        stability = diagnostics.jackknife(self.fit.mapper, self.X, **options)
        stability.objects.index = self.fit.ids
        return stability

    def permutation(self) -> PermutationTest:
        return self._test(self.single)

    def in_more_dimensions(self) -> tuple[int, float] | None:
        """A number of axes in which the fit beats chance, and its p.

        Many groups that are equally far apart are plain structure, but fit a plane no better than
        their shuffled dissimilarities do.
        """
        axes = min(_MOST_AXES, self.pairs.n // 3)
        if axes <= self.single.n_components or 1 / (1 + self.count) > _SECOND_LEVEL:
            return None
        p_value = self._test(self._single(n_components=axes)).p_value
        return (axes, p_value) if p_value <= _SECOND_LEVEL else None

    def _single(self, **changes: Any) -> Model:
        """The model refitted from one start, as shuffled data are, so that the test is fair."""
        with collected_warnings():
            fitted = refit(self.fit.map, self.pairs, n_init=1, random_state=0, **changes)
        return estimator_of(fitted)

    def _test(self, model: Model) -> PermutationTest:
        reference = self.fit.map.reference
        by_column = (
            has_columns(self.fit.map)
            and reference.metric.kind == "features"
            and np.prod(reference.objects.items.shape) <= _MOST_CELLS_TO_SHUFFLE
        )
        return diagnostics.permutation_test(
            model,
            self.X,
            n_permutations=self.count,
            shuffle="columns" if by_column else "pairs",
            weights=self.weights,
            random_state=0,
        )
