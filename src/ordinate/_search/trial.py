"""One fit of a search, and how it is made and scored."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import CollapseWarning, InputError, collected_warnings
from ordinate._core.progress import reporting
from ordinate._fitting.model import Model, lay_out, read_input, unfitted
from ordinate._map.fitted import FittedMap
from ordinate._map.layout import Layout
from ordinate._pairs.reference import Reference
from ordinate._pairs.training import Training
from ordinate._search.families import MODEL, Families
from ordinate._search.inspection import Inspector
from ordinate.indices._scoring import Scorer


@saved("trial")
@dataclass(frozen=True)
class Trial:
    """`failure` is empty unless the trial failed. `notes` are the warnings of its fit.

    One of our models is kept unfitted, with its `layout`, and with a `reference` if it measured
    the objects in its own way. Another library's estimator is kept fitted. `fidelity`, `misfit`
    and `flaw` are the map's `Inspection`.
    """

    params: dict[str, Any]
    failure: str = ""
    stress: float = math.nan
    indices: dict[str, float] = field(default_factory=dict)
    embedding: Floats | None = None
    model: Any = None
    notes: tuple[str, ...] = ()
    seconds: float = 0.0
    layout: Layout | None = None
    reference: Reference | None = None
    fidelity: float = math.nan
    misfit: float = math.nan
    flaw: str = ""

    def map(self, shared: Reference | None) -> FittedMap | None:
        """The trial's map, if it is one of ours. `shared` is the reference of the search."""
        reference = self.reference or shared
        if self.layout is None or reference is None:
            return None
        return FittedMap(self.model, reference, self.layout)


@dataclass(frozen=True)
class Fitter:
    """Fits `estimator` with a trial's parameters: on `training` if there is one, or else on `X`.

    If there are `families`, the parameters name one of them to be fitted instead.
    """

    estimator: Any
    training: Training | None
    X: Any = None
    weights: Any = None
    families: Families | None = None
    constraints: Mapping[str, Any] = field(default_factory=dict)

    def model(self, params: Mapping[str, Any]) -> Any:
        if self.families is None:
            return clone(self.estimator).set_params(**params)
        own = {name: value for name, value in params.items() if name != MODEL}
        return clone(self.families[params[MODEL]]).set_params(**own)

    def __call__(self, params: Mapping[str, Any], n_jobs: int | None) -> Trial:
        began = time.perf_counter()
        try:
            with collected_warnings() as warnings, reporting(None):
                model = self.model(params)
                is_ours = self.training or getattr(type(model), "fit", None) is Model.fit
                fit = self._fit_ours if is_ours else self._fit_foreign
                trial = fit(Trial(dict(params), model=model), n_jobs)
            assert trial.embedding is not None
            _check_map(trial.embedding, warnings)
        except Exception as error:  # Whatever goes wrong at these parameters, others may work.
            return Trial(dict(params), _reason(error), seconds=time.perf_counter() - began)
        return replace(trial, notes=tuple(map(str, warnings)), seconds=time.perf_counter() - began)

    def _fit_ours(self, trial: Trial, n_jobs: int | None) -> Trial:
        model = unfitted(trial.model, n_jobs=n_jobs)
        reference, pairs = self.training or read_input(
            model, self.X, self.weights, **self.constraints
        )
        layout = lay_out(model, pairs, reference.objects.ids)
        own = None if self.training else reference
        points = layout.placer.anchors
        return replace(trial, stress=layout.stress, embedding=points, layout=layout, reference=own)

    def _fit_foreign(self, trial: Trial, n_jobs: int | None) -> Trial:
        extra = {} if self.weights is None else {"weights": self.weights}
        points = np.asarray(
            trial.model.fit_transform(self.X, **extra, **self.constraints), np.float64
        )
        stress = float(getattr(steps_of(trial.model)[-1], "stress_", math.nan))
        return replace(trial, stress=stress, embedding=points)


def steps_of(estimator: Any) -> list[Any]:
    """The estimators of a pipeline and of those inside it, or else the estimator alone."""
    if not hasattr(estimator, "steps"):
        return [estimator]
    kept = (step for _, step in estimator.steps if step not in (None, "passthrough"))
    return [inner for step in kept for inner in steps_of(step)]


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
    """Scores a trial's map, first divided by its largest column deviation if `rescale`.

    `training` gives the input of a trial with these parameters, where trials measure the objects
    in different ways. Otherwise all have the `reference`, and the dissimilarities of `scorer` and
    `inspector`. That is None if there are none to be had.
    """

    scorer: Scorer
    inspector: Inspector | None
    rescale: bool
    reference: Reference | None = None
    training: Callable[[Mapping[str, Any]], Training] | None = None

    def freeze(self, trial: Trial) -> dict[str, dict[str, Any]]:
        """Fix the indices' defaults that depend on the data, from this trial's map."""
        return self.scorer.freeze(self._points(trial))

    def __call__(self, trial: Trial) -> Trial:
        if trial.failure:
            return trial
        began = time.perf_counter()
        try:
            scorer, inspector = self._measures(trial)
            points, found = self._points(trial), {}
            indices = scorer(points, trial.map(self.reference))
            if inspector is not None:
                known = (
                    indices["fidelity"] if scorer.structures.get("fidelity") == "fidelity" else None
                )
                found = inspector(points, trial.layout, known)._asdict()
        except Exception as error:
            return Trial(trial.params, _reason(error), seconds=trial.seconds)
        seconds = trial.seconds + time.perf_counter() - began
        return replace(trial, indices=indices, seconds=seconds, **found)

    def _measures(self, trial: Trial) -> tuple[Scorer, Inspector | None]:
        if self.training is None:
            return self.scorer, self.inspector
        with collected_warnings():  # The trial's fit has given them already.
            inspector = Inspector(self.training(trial.params).pairs)
        return Scorer(self.scorer.structures, self.scorer.params, inspector.data), inspector

    def _points(self, trial: Trial) -> Floats:
        points = trial.embedding
        assert points is not None
        if not self.rescale:
            return points
        points = points / np.abs(points).max()  # Squares of extreme units would overflow.
        return points / points.std(axis=0, ddof=1).max()
