"""Fit a map of any number of objects, turning to landmarks where the plan calls for them."""

from collections.abc import Callable, Mapping
from typing import Any

from sklearn.base import clone

from ordinate._core.checks import Seed
from ordinate._core.errors import InputError, warn
from ordinate._core.memory import TooManyObjectsError
from ordinate._fitting.model import Model, check_params, maps_one_set
from ordinate._fitting.plan import most_without_landmarks, with_all_pairs
from ordinate._inputs.objects import is_collection
from ordinate._metrics.input import input_of
from ordinate._scaling.landmark_mds import LandmarkMDS, checked_model, drawn_for_landmarks
from ordinate._search.families import is_across
from ordinate._search.stops import STOPS, estimators_of


def fit_map(
    estimator: Model | STOPS,
    X: Any,
    *,
    weights: Any = None,
    variables: Any = None,
    fixed: Any = None,
    exact: bool = False,
    landmarks: Mapping[str, Any] | None = None,
    random_state: Seed = None,
    notify: Callable[[str], None] = warn,
) -> Model | STOPS | LandmarkMDS:
    """Fit a clone of `estimator`, or a `LandmarkMDS` around it if the objects are too many.

    That is above 10,000 objects, or 5,000 in a search, unless the model samples its pairs or has
    `solver="exact"`. It is also whenever the fit would not have enough memory.

    Parameters
    ----------
    estimator : estimator
        One of ordinate's models, or `STOPS` around them.
    X, weights, variables, fixed
        As for the estimator's `fit`. Of a Dask collection, a sample is fitted.
    exact : bool, default=False
        Use no landmarks, and sample no pairs unless `solver="sampled"`.
    landmarks : dict, optional
        Use landmarks at any size, with these parameters of `LandmarkMDS`.
    random_state : int, Generator or RandomState, optional
        Picks the sample and its landmarks. By default, the estimator's own.
    notify : function, optional
        Is told in a sentence why landmarks are used. By default that is a warning.
    """
    is_search, asked = isinstance(estimator, STOPS), landmarks is not None
    inner: Any = estimators_of(estimator) if isinstance(estimator, STOPS) else estimator
    models = list(inner) if (across := is_search and is_across(inner)) else [inner]
    if not models or not all(isinstance(model, Model) for model in models):
        raise InputError(f"fit_map takes one of ordinate's models or STOPS, not {estimator!r}.")
    if asked and exact:
        raise InputError("exact=True cannot go with landmarks.")
    is_constrained = variables is not None or fixed is not None
    if asked and is_constrained:
        raise InputError("Variables and fixed coordinates cannot go with landmarks.")
    check_params(models[0])
    estimator = clone(estimator)
    if exact:
        models = [with_all_pairs(model) for model in models]
        inner = models if across else models[0]
        estimator = estimator.set_params(estimator=inner) if is_search else inner
    most = most_without_landmarks(models, search=is_search, across=across)
    seed = getattr(estimator, "random_state", None) if random_state is None else random_state
    mapper = LandmarkMDS(estimator, n_jobs=estimator.n_jobs, random_state=seed)
    mapper.set_params(**landmarks or {})
    if is_collection(X):
        if not asked and (exact or is_constrained or most is None):
            return estimator.fit(X, weights=weights, variables=variables, fixed=fixed)
        X = drawn_for_landmarks(mapper, X, weights)
    may_switch = maps_one_set(models[0])
    if may_switch:
        X = input_of(models[0], X)
        may_switch = not (exact or is_constrained or X.metric.is_list(X.objects))

    if asked:
        reason = "As asked"
    elif may_switch and most is not None and X.n > most:
        reason = f"With over {most:,} objects and no exact=True (--exact)"
    else:
        try:
            return estimator.fit(X, weights=weights, variables=variables, fixed=fixed)
        except TooManyObjectsError:
            if not may_switch:
                raise
            reason = "For lack of memory"

    checked_model(mapper)
    sample = min(X.n, mapper.n_reference)
    notify(
        f"{reason}, {sample:,} objects are fitted exactly and the rest are placed from "
        f"{min(sample, mapper.n_landmarks):,} landmarks ({mapper.method})."
    )
    return mapper.fit(X, weights=weights)
