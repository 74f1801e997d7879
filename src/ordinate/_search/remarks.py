"""What a user should know about the choice of a search."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ordinate._core.errors import InputError
from ordinate._fitting.model import Model, check_params, unfitted
from ordinate._map.defects import Kind, find_defects
from ordinate._optimize import Space
from ordinate._search.families import MODEL
from ordinate._search.guard import Guard
from ordinate._search.standard import FLAT
from ordinate._search.trial import Trial
from ordinate._solver.orientation import shape_difference

UNCHANGED = "Tuning changed nothing"
_EDGE = 0.01  # Of a range.
_SAME_MAP = 0.02  # Of the map's radius.


def cautions(chosen: Trial, guard: Guard, is_guarded: bool, ids: Any) -> Iterator[str]:
    """Reasons to doubt the chosen map, beyond the warnings of its own fit."""
    if objection := guard.objection(chosen):
        advice = (
            "No trial did better without being less faithful. Try another model or other ranges."
            if is_guarded
            else "The weights were obeyed as given. Name the structures without weights to have "
            "such maps passed over."
        )
        yield f"The chosen map {objection}. {advice}"
    if is_guarded and np.isnan(chosen.fidelity) and chosen.layout is None:
        yield (
            "The objects' dissimilarities could not be measured, so nothing has checked that the "
            "chosen map is faithful to them."
        )
    if chosen.layout is not None and guard.untuned.layout is not None:
        shown = {defect.kind for defect in find_defects(chosen.layout)}
        for defect in find_defects(guard.untuned.layout, ids):
            if defect.kind == Kind.OUTLIER and Kind.OUTLIER not in shown:
                yield f"The chosen map hides what the untuned one shows. {defect.message}"


def failed_families(trials: Sequence[Trial]) -> Iterator[str]:
    """The models of a search across several that never gave a map."""
    worked = {trial.params[MODEL] for trial in trials if not trial.failure}
    failures = {trial.params[MODEL]: trial.failure for trial in reversed(trials)}
    for name in (name for name in failures if name not in worked):
        yield f"Every trial of {name} failed, so it had no chance. The first: {failures[name]}"


def remarks(
    chosen: Trial, trials: Sequence[Trial], guard: Guard, ranges: Mapping[str, Any], model: Any
) -> Iterator[str]:
    """Whether tuning changed nothing, or was stopped by the end of one of its `ranges`."""
    if not _is_same_map(chosen, guard.untuned):
        yield from _edges(chosen, ranges, model)
        return
    others = [t for t in trials if not t.failure and t.params != guard.untuned.params]
    if chosen.misfit < FLAT:
        reason = (
            f"The data are flat: it has their distances to within {max(chosen.misfit, 0.001):.1%}."
        )
    elif others and all(map(guard.objection, others)):
        reason = "Every other trial was flawed, or kept neighbours less well."
    else:
        reason = "No trial gave a clearly better one."
    yield f"{UNCHANGED}: the chosen map is the untuned one. {reason}"


def _is_same_map(first: Trial, second: Trial) -> bool:
    a, b = first.embedding, second.embedding
    if a is None or b is None or a.shape != b.shape:
        return False
    return shape_difference(a.T / np.abs(a).max(), b.T / np.abs(b).max()) < _SAME_MAP


def _edges(chosen: Trial, ranges: Mapping[str, Any], model: Any) -> Iterator[str]:
    edges = []
    for name, entry in ranges.items():
        space, value = Space({name: entry}), chosen.params[name]
        point = space.point(chosen.params)
        if not isinstance(entry, tuple) or point is None or space.size <= 2:
            continue
        low, high = entry[:2]
        place, is_whole = space.to_unit([point])[0, 0], np.isfinite(space.size)
        step = 1 if is_whole else 1e-6 * min(high - low, abs(low) or np.inf)
        if (value == low or place < _EDGE) and _allows(model, name, low - step):
            edges.append(
                f"{name}={value:.4g} lies at the lower end of its range, {low:g} to {high:g}"
            )
        if (value == high or place > 1 - _EDGE) and _allows(model, name, high + step):
            edges.append(
                f"{name}={value:.4g} lies at the upper end of its range, {low:g} to {high:g}"
            )
    if edges:
        # Across models, no flag widens a range and leaves the search otherwise the same.
        advice = "" if MODEL in chosen.params else " A wider range may score better."
        yield f"The choice is on the edge: {'; '.join(edges)}.{advice}"


def _allows(model: Any, name: str, value: float) -> bool:
    """A range that ends where the parameter's values do cannot be widened."""
    try:
        if isinstance(model, Model):
            check_params(unfitted(model, **{name: value}))
    except InputError:
        return False
    return True
