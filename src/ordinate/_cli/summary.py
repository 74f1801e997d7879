"""What `fit` and `tune` say of their result."""

from collections.abc import Iterator
from typing import Any

from ordinate._map.details import SubjectWeights
from ordinate._map.mapper import Mapper, parts_of
from ordinate._metrics.description import described
from ordinate._models import RankMDS
from ordinate._search.families import is_across
from ordinate._search.stops import STOPS, history_of, search_of

_NUMBER = "{:.4g}".format


def summary(fitted: Mapper) -> Iterator[str]:
    parts = parts_of(fitted)
    if parts.reference is not None and parts.reference.encoder is not None:
        yield from described(parts.reference.encoder, fitted.columns_, quoting=True)
    if (search := search_of(fitted)) is not None:
        yield from _search(search)
    yield from _model(parts.estimator)
    if parts.map and (axes := parts.map.layout.axes):
        shares = ", ".join(f"{share:.1%}" for share in axes.shares)
        of = "the sum of the positive eigenvalues"
        yield f"The axes explain {shares} of the variance ({of}). {axes.remark()}".rstrip()
    if parts.map and isinstance(subjects := parts.map.layout.detail, SubjectWeights):
        yield "Each subject's weights, in its own units, and its stress:"
        yield subjects.table().to_string(float_format=_NUMBER, max_rows=40, index_names=False)
    if hasattr(parts.estimator, "coefficients_"):
        yield "The coefficients of the variables:"
        yield parts.estimator.coefficients_.to_string(float_format=_NUMBER, max_rows=40)
    if parts.is_sample(len(fitted.embedding_)):
        n = len(fitted.embedding_)
        yield f"Over all {n:,} objects, sampled pairs give a stress-1 of {fitted.stress_:.4g}."


def _model(model: Any) -> Iterator[str]:
    n, axes = model.embedding_.shape
    m = len(getattr(model, "item_embedding_", ()))
    what, steps = f"{n:,} people and {m:,} items" if m else f"{n:,} objects", ""
    if hasattr(model, "n_iter_"):
        ending = "converged" if model.converged_ else "not converged"
        steps = f", {ending} after {model.n_iter_:,} iterations"
    solver = ", from sampled pairs" if getattr(model, "solver_", "") == "sampled" else ""
    level = f" ({model.level})" if getattr(model, "level", "ratio") != "ratio" else ""
    scale = " (of ranks, and not comparable with other models')" * isinstance(model, RankMDS)
    yield (
        f"{type(model).__name__}{level} of {what} in {axes} dimension{'s' * (axes > 1)}{solver}: "
        f"stress-1 {model.stress_:.4g}{scale}{steps}."
    )
    if isinstance(model, RankMDS):
        yield "Read neighbours from this map. For true distances, use `ordinate fit --model mds`."
    if getattr(model, "n_init", 1) > 1:
        yield f"{model.n_same_map_} of {model.n_init} starts found this map."


def _search(search: STOPS) -> Iterator[str]:
    failures = search.trials_["failure"][search.trials_["failure"] != ""]
    chosen = search.best_params_.items()
    values = ", ".join(f"{name}={_NUMBER(v) if isinstance(v, float) else v}" for name, v in chosen)
    rows = history_of(search).rows
    subset = "" if rows is None else f" on {len(rows):,} random objects"
    yield f"Best of {len(search.trials_)} trials{subset}: {values}."
    if len(failures):
        yield f"{len(failures)} failed. The first reason: {failures.iloc[0]}"
    if n_flawed := (search.trials_["flaw"] != "").sum():
        yield (
            f"{n_flawed} of the trials gave a misleading map, or kept neighbours less well than "
            "the untuned model."
        )
    yield search.comparison_.to_string(float_format=_NUMBER, na_rep="")
    if "misfit" in search.comparison_:
        yield (
            "The lowest stoploss wins. Fidelity is how well neighbours are shown (1 is best), and "
            "misfit how far distances are off (0 is best). The indices after them describe a map's "
            "structure."
        )
    if is_across(search.estimator) and search.space is None:  # Otherwise they were warnings.
        yield from search.remarks_
    if search.null_ is not None:
        yield "Beside the maps that the same search chose on data without structure:"
        yield search.null_.to_string(float_format=_NUMBER)
