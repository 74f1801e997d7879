"""Feature tables whose columns are shuffled or redrawn, and their dissimilarities."""

from typing import Any

import numpy as np

from ordinate._core.errors import InputError
from ordinate._dissimilarity.catalogue import make_metric
from ordinate._dissimilarity.objects import Objects
from ordinate._dissimilarity.pairs import Pairs, make_pairs
from ordinate._models.base import Model


def has_columns(model: Model) -> bool:
    """Whether the model was fitted on rows of several features."""
    metric, items = model._reference_.metric, model._reference_.objects.items
    return metric.kind in ("features", "objects") and items.ndim == 2 and items.shape[1] > 1


def check_interchangeable(model: Model) -> None:
    """Refuse a metric that gives each column a role of its own."""
    by_column = any(np.ndim(value) for value in (model.metric_params or {}).values())
    if not has_columns(model) or by_column or model.metric in ("haversine", "mahalanobis"):
        raise InputError(
            "resample='columns' needs a table of features, and a metric that treats all columns "
            "alike. Use resample='objects'."
        )


def pairs_of_table(model: Model, table: Any, weights: Any) -> Pairs:
    """The dissimilarities of other features, with the metric's settings learnt afresh."""
    objects, metric = Objects(table), model._reference_.metric
    if metric.kind == "features":
        metric = make_metric(model.metric, model.metric_params).learn(objects)
    return make_pairs(*metric.condensed(objects, None, 1), weights)
