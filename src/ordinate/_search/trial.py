"""One fit of a search, and how it is made and scored."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import CollapseWarning, InputError, collected_warnings
from ordinate._core.progress import reporting
from ordinate._dissimilarity.training import Training
from ordinate._models.base import Model
from ordinate.indices._scoring import Scorer


@saved
@dataclass(frozen=True)
class Trial:
    """`failure` is empty unless the trial failed. `notes` are the warnings of its fit."""

    params: dict[str, Any]
    failure: str = ""
    stress: float = math.nan
    indices: dict[str, float] = field(default_factory=dict)
    embedding: Floats | None = None
    model: Any = None
    notes: tuple[str, ...] = ()
    seconds: float = 0.0


@dataclass(frozen=True)
class Fitter:
    """Fits `estimator` with a trial's parameters: on `training` if there is one, or else on `X`."""

    estimator: Any
    training: Training | None
    X: Any = None
    weights: Any = None

    def __call__(self, params: Mapping[str, Any], n_jobs: int | None) -> Trial:
        began = time.perf_counter()
        try:
            with collected_warnings() as warnings, reporting(None):
                model = clone(self.estimator).set_params(**params)
                embedding = self._fit(model, n_jobs)
            _check_map(embedding, warnings)
        except Exception as error:  # Whatever goes wrong at these parameters, others may work.
            return Trial(dict(params), _reason(error), seconds=time.perf_counter() - began)
        last = model[-1] if hasattr(model, "steps") else model
        stress = float(getattr(last, "stress_", math.nan))
        notes, seconds = tuple(map(str, warnings)), time.perf_counter() - began
        return Trial(dict(params), "", stress, {}, embedding, model, notes, seconds)

    def _fit(self, model: Any, n_jobs: int | None) -> Floats:
        if self.training is None:
            extra = {} if self.weights is None else {"weights": self.weights}
            return np.asarray(model.fit_transform(self.X, **extra), np.float64)
        assert isinstance(model, Model)
        own_jobs, model.n_jobs = model.n_jobs, n_jobs
        model._fit_training(self.training)
        model.n_jobs = own_jobs
        model._detach()  # All trials have the same objects, so the search keeps them once.
        return model.embedding_


def _check_map(embedding: Floats, warnings: list[Warning]) -> None:
    if not np.isfinite(embedding).all():
        raise InputError("The map has coordinates that are not finite.")
    if not np.ptp(embedding, axis=0).any():
        raise InputError("The map has collapsed to one point.")
    if any(isinstance(warning, CollapseWarning) for warning in warnings):
        raise InputError("The map has collapsed into a few tight clumps.")


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


@dataclass(frozen=True)
class Judge:
    """Scores a trial's map, first divided by its largest column deviation if `rescale`."""

    scorer: Scorer
    rescale: bool

    def freeze(self, trial: Trial) -> dict[str, dict[str, Any]]:
        """Fix the indices' defaults that depend on the data, from this trial's map."""
        return self.scorer.freeze(self._points(trial))

    def __call__(self, trial: Trial) -> Trial:
        if trial.failure:
            return trial
        began = time.perf_counter()
        model = trial.model if isinstance(trial.model, Model) else None
        try:
            indices = self.scorer(self._points(trial), model)
        except Exception as error:
            return Trial(trial.params, _reason(error), seconds=trial.seconds)
        return replace(trial, indices=indices, seconds=trial.seconds + time.perf_counter() - began)

    def _points(self, trial: Trial) -> Floats:
        points = trial.embedding
        assert points is not None
        if not self.rescale:
            return points
        points = points / np.abs(points).max()  # Squares of extreme units would overflow.
        return points / points.std(axis=0, ddof=1).max()
