"""Whatever a user passes as `X`, taken apart once: its metric, its objects and their steps."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.errors import InputError, warn
from ordinate._inputs.anndata import without_anndata
from ordinate._inputs.dataset import PAIRWISE, Dataset, unpacked
from ordinate._inputs.long import warn_if_long
from ordinate._inputs.near_lists import is_graph_of_neighbors
from ordinate._inputs.objects import Objects, as_pandas
from ordinate._metrics.catalogue import CHOSEN, make_metric
from ordinate._metrics.choice import Choice, RawTable, for_strings
from ordinate._metrics.encoder import Encoder
from ordinate._metrics.features import check_metric_params, dense
from ordinate._metrics.metric import Metric
from ordinate._metrics.shares import dominance
from ordinate.prepare._preparation import Preparation, Steps

_OF_COLUMNS = {"roles", "importance"}


@dataclass(frozen=True)
class Input:
    """`objects` are `X` as `metric` reads it, after the `encoder` and before the `steps`.

    Every estimator takes an `Input` in the place of `X`, so a search or a landmark map can hand
    its model a sample that is read exactly as all objects were. `asked` records the `metric` and
    `metric_params` that made it: an estimator with other ones reads `X` afresh. `rules` are what
    `chosen_again` needs. If it `is_screened`, an outer fit has already looked for wild objects.
    """

    X: Any
    asked: str
    metric: Metric
    objects: Objects
    encoder: Encoder | None = None
    steps: Preparation = field(default_factory=Preparation)
    rules: tuple[str, Mapping[str, Any], bool] | None = None
    is_screened: bool = False
    dataset: Dataset | None = None  # The file that `X` was taken from.
    is_similarity: bool = False  # As its file said. Its steps then always include the conversion.

    @property
    def n(self) -> int:
        return self.metric.count(self.objects)


def take_apart(X: Any, metric: Any, params: Any, prepare: Steps) -> Input:
    """The arguments are an estimator's `metric`, `metric_params` and `prepare`."""
    steps, asked = Preparation.of(prepare), repr((metric, params))
    if isinstance(X, Input):
        if X.asked != asked:
            return take_apart(_as_passed(X), metric, params, prepare)
        if prepare is None and X.metric.kind == "dissimilarity":
            return X
        return replace(X, steps=converting(steps) if X.is_similarity else steps)
    is_chosen = isinstance(metric, str) and metric in CHOSEN
    X = without_anndata(X)
    is_abundance = isinstance(X, Dataset) and X.is_abundance
    if is_similarity := isinstance(X, Dataset) and X.kind == "similarity":
        steps = converting(steps)
    if (dataset := X if isinstance(X, Dataset) else None) is not None:
        X, params = _from_file(X, metric if is_chosen else None, params)
    X = as_pandas(X) if is_chosen and (params or not isinstance(X, Objects)) else X
    if is_chosen:
        if params is not None and not isinstance(params, Mapping):
            raise InputError(f"metric_params must be a dict or None, not {params!r}.")
        rules = metric, params or {}, is_abundance
        if choice := _choice(X, *rules, steps):
            given = Input(X, asked, choice.metric, choice.objects, choice.encoder, steps, rules)
            given = replace(given, dataset=dataset)
            if dataset is None and metric == "auto" and isinstance(X, pd.DataFrame):
                warn_if_long(X)
            return _checked(given) if choice.encoder.metric == "braycurtis" else given
        is_matrix = _is_matrix(X) or (not params and is_graph_of_neighbors(X))
        metric = "precomputed" if is_matrix else "braycurtis" if is_abundance else "euclidean"
    found = make_metric(metric, params)
    return _checked(Input(X, asked, found, found.read(X), None, steps, is_similarity=is_similarity))


def _as_passed(given: Input) -> Any:
    """A file's raw table has ids and labels, which only the file keeps from a named metric."""
    dataset, X = given.dataset, given.X
    if dataset is None or dataset.table is None or not isinstance(X, pd.DataFrame):
        return X
    if X is dataset.table:
        return dataset
    if dataset.kind != "features" or not X.columns.equals(dataset.table.columns):
        return X
    return replace(dataset, ids=list(X.index), data=dataset.data.loc[X.index], table=X)


def input_of(model: Any, X: Any) -> Input:
    return take_apart(X, model.metric, model.metric_params, model.prepare)


def as_read_by(model: Any, source: Input) -> Input:
    """Objects that are ready to be measured, which this model is to take as they are."""
    return replace(source, asked=repr((model.metric, model.metric_params)))


def chosen_again(source: Input, table: pd.DataFrame) -> Input:
    """Part of a raw table, with the metric that it would get on its own."""
    assert source.rules is not None
    asked, params, is_abundance = source.rules
    choice = RawTable(table, params).choose(asked, is_abundance, set(dict(source.steps.named())))
    return replace(source, X=table, **choice._asdict())


def converting(steps: Preparation) -> Preparation:
    """With a last step for similarities, unless there is one."""
    if "from_similarity" in dict(steps.named()):
        return steps
    return Preparation.of([*steps.named(), "from_similarity"])


def _from_file(dataset: Dataset, chosen: str | None, params: Any) -> tuple[Any, Any]:
    if dataset.kind in PAIRWISE:
        return dataset, params
    is_raw = chosen is not None and dataset.table is not None
    if is_raw and isinstance(params, Mapping | None) and set(params or ()) <= _OF_COLUMNS:
        roles = {**dataset.roles, **(params or {}).get("roles", {})}
        return dataset.table, {**(params or {}), "roles": roles}
    return unpacked(dataset), params


def _choice(
    X: Any, asked: str, params: Mapping[str, Any], is_abundance: bool, steps: Preparation
) -> Choice | None:
    """None where there is nothing to choose: `X` is points, or dissimilarities."""
    is_frame = isinstance(X, pd.DataFrame)
    if not is_frame and (asked == "tfidf" or (asked == "auto" and _are_strings(X))):
        check_metric_params(asked, dict(params), ())
        return for_strings(X, asked)
    if asked == "auto" and not params.keys() & _OF_COLUMNS:
        # Any other setting is one of the Euclidean metric.
        if params or not is_frame or _is_matrix(X) or _is_unnamed(X):
            return None
    elif not is_frame and np.ndim(X) != 2:
        raise InputError(f"The {asked} metric needs a table of objects × columns.")
    table = RawTable(X if is_frame else pd.DataFrame(dense(X)), params)
    return table.choose(asked, is_abundance, set(dict(steps.named())))


def _are_strings(X: Any) -> bool:
    if isinstance(X, np.ndarray):
        return X.shape[1:] in ((), (1,)) and X.size > 0 and isinstance(X.flat[0], str)
    is_list = isinstance(X, list | tuple) or len(getattr(X, "shape", ())) == 1
    return is_list and any(isinstance(item, str) for item, _ in zip(X, range(100), strict=False))


def _is_unnamed(frame: pd.DataFrame) -> bool:
    """Numbers without names are an array."""
    is_named = any(isinstance(name, str | tuple) for name in frame.columns)
    return not is_named and all(kind.kind in "biuf" for kind in frame.infer_objects().dtypes)


def _is_matrix(X: Any) -> bool:
    """A file's matrix, scikit-bio's, or a table with the same names along both sides."""
    if not isinstance(X, pd.DataFrame):
        return isinstance(X, Dataset) or hasattr(X, "condensed_form")
    is_square = len(X) == X.shape[1] > 2 and all(isinstance(name, str) for name in X.columns)
    return is_square and set(map(str, X.index)) == set(X.columns)


def _checked(given: Input) -> Input:
    is_raw = set(dict(given.steps.named())) <= {"missing_as_zero"}
    if given.metric.kind != "features" or _warn_of_matrix(given.objects.items):
        return given
    if is_raw and (remark := dominance(given.metric, given.objects)):
        warn(remark)
    return given


def _warn_of_matrix(items: Any) -> bool:
    if not isinstance(items, np.ndarray) or items.dtype.kind not in "iuf":
        return False
    if items.shape != (len(items), len(items)) or len(items) <= 2 or items.diagonal().any():
        return False
    corner = items[:500, :500]
    if is_matrix := bool(corner.any() and np.allclose(corner, corner.T, atol=0, equal_nan=True)):
        warn(
            "X is square and symmetric with a zero diagonal, but its rows are taken as "
            'features. If it holds dissimilarities, pass metric="precomputed".'
        )
    return is_matrix
