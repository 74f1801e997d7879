"""Feature tables whose columns are shuffled or redrawn, and their dissimilarities."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ordinate._core.errors import InputError, warn
from ordinate._inputs.objects import Objects
from ordinate._map.fitted import FittedMap
from ordinate._metrics.catalogue import CHOSEN, make_metric
from ordinate._metrics.unifrac import TREE_METRICS
from ordinate._pairs.pairs import Pairs, make_pairs
from ordinate._pairs.reference import prepared
from ordinate.diagnostics._fit import FitInput
from ordinate.prepare._preparation import Preparation

_BY_ROLE = ("haversine", "mahalanobis", "mixed", *TREE_METRICS)


def has_columns(fitted: FittedMap) -> bool:
    """Whether the model was fitted on rows of several features."""
    metric, items = fitted.reference.metric, fitted.reference.objects.items
    return metric.kind in ("features", "objects") and items.ndim == 2 and items.shape[1] > 1


def check_interchangeable(fitted: FittedMap) -> None:
    """Refuse to redraw columns if the metric tells them apart, as latitude from longitude."""
    by_column = any(np.ndim(value) for value in (fitted.model.metric_params or {}).values())
    if not has_columns(fitted) or by_column or fitted.reference.metric_name in _BY_ROLE:
        raise InputError(
            "resample='columns' needs a table of features, and a metric that treats all columns "
            "alike. Use resample='objects'."
        )


@dataclass(frozen=True)
class FeatureTable:
    """The `objects` whose columns may be rearranged, and the `steps` to take after that.

    A step that scales rows, such as "relative", makes the columns depend on each other. So the raw
    table is shuffled and then prepared again. Otherwise that dependence would look like structure.
    """

    fitted: FittedMap
    objects: Objects
    steps: Preparation
    weights: Any

    @classmethod
    def of(cls, fitted: FittedMap, measured: FitInput) -> Self:
        objects, steps = measured.objects, fitted.reference.preparation.steps
        if not fitted.reference.preparation.mixes_columns:
            steps = ()
        elif measured.raw is not None:
            objects = measured.raw
        else:
            steps = tuple(step for step in steps if not step.by_column)
            warn(
                f"The map keeps its table only after the step {steps[0].name!r}, so this result is "
                "approximate. Pass the table as it was before, as X."
            )
        again = Preparation(tuple(step.unlearnt() for step in steps))
        return cls(fitted, objects, again, measured.pairs.weights)

    def pairs_of(self, table: Any) -> Pairs:
        """The dissimilarities of other features, with the metric's settings learnt afresh."""
        metric, model = self.fitted.reference.metric, self.fitted.model
        objects = prepared(Objects(table, None, self.objects.columns), metric, self.steps)[1]
        if metric.kind == "features" and model.metric not in CHOSEN:
            metric = make_metric(model.metric, model.metric_params).learn(objects)
        return make_pairs(*metric.condensed(objects, None, 1), self.weights)
