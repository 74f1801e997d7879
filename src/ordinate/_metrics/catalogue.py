"""Metrics by name."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any

from ordinate._core.checks import check_choice
from ordinate._core.errors import InputError, listing
from ordinate._metrics.communities import COMMUNITY_METRICS, CommunityMetric
from ordinate._metrics.features import (
    ALIASES,
    FEATURE_METRICS,
    FeatureMetric,
    check_metric_params,
)
from ordinate._metrics.functions import FunctionMetric
from ordinate._metrics.gower import GowerMetric
from ordinate._metrics.haversine import Haversine
from ordinate._metrics.incomplete import PAIRWISE_METRICS, PairwiseMetric
from ordinate._metrics.metric import Metric
from ordinate._metrics.precomputed import Precomputed
from ordinate._metrics.strings import STRING_METRICS, StringMetric
from ordinate._metrics.unifrac import TREE_METRICS, UniFrac

MetricLike = str | Callable[..., float]
_ON_ROWS = (*FEATURE_METRICS, *COMMUNITY_METRICS, *TREE_METRICS, "gower")
# These learn from the data how to read them, so `take_apart` makes them.
CHOSEN = ("auto", "mixed", "tfidf")
METRICS = (*CHOSEN, "precomputed", *sorted(_ON_ROWS), *STRING_METRICS)


def make_metric(metric: Any, params: Any = None) -> Metric:
    """The metric that an estimator's `metric` and `metric_params` describe."""
    if params is not None and not isinstance(params, Mapping):
        raise InputError(f"metric_params must be a dict or None, not {params!r}.")
    params = dict(params or {})
    if callable(metric):
        return FunctionMetric(metric, params)
    if not isinstance(metric, str) or metric not in METRICS:
        typed = str(metric).lower()
        close = [name for name in METRICS if len(typed) > 2 and name.startswith(typed)]
        close = close or get_close_matches(typed, METRICS, 1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise InputError(
            f"metric must be a function or one of {listing(METRICS, len(METRICS))}, not "
            f"{metric!r}.{hint}"
        )
    if metric in CHOSEN:
        raise InputError(f"The metric {metric!r} needs one set of objects. Name another.")
    if metric in STRING_METRICS:
        return StringMetric(metric, params)
    if metric in COMMUNITY_METRICS:
        return CommunityMetric(metric, params)
    if metric in TREE_METRICS:
        return UniFrac(metric, params)
    if metric == "haversine":
        return Haversine(metric, params)
    if metric == "gower":
        check_metric_params(metric, params, ())
        return GowerMetric()
    if params.pop("pairwise", False):
        check_choice("With pairwise-complete cells, the metric", metric, PAIRWISE_METRICS)
        check_metric_params(metric, params, ("pairwise",))
        return PairwiseMetric(metric, {"pairwise": True})
    if metric != "precomputed":
        return FeatureMetric(ALIASES.get(metric, metric), params)
    if params:
        raise InputError("Precomputed dissimilarities take no metric_params.")
    return Precomputed()
