"""Which trial won a search, and why, for a reader who has never heard of Stoploss."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ordinate._core.words import joined, plural
from ordinate._report.blocks import cell, text
from ordinate._report.chance import of_search
from ordinate._report.findings import Finding
from ordinate._search.families import MODEL
from ordinate._search.remarks import UNCHANGED
from ordinate.diagnostics._fit import Fit
from ordinate.plot._search import badness, choice_name, direction, is_across, passed_over
from ordinate.plot._titles import model_name

MEANINGS = {
    "stress": "how far distances miss their ideal",
    "misfit": "how far the map's distances are from the dissimilarities themselves",
    "association": "how closely two axes are related",
    "clumpiness": "how clearly one gap parts two clumps",
    "clusteredness": "how many tight, separate clusters there are",
    "complexity": "how intricate the relation of the axes is",
    "convexity": "how well the points fill their outline",
    "dependence": "how much the axes depend on each other",
    "faithfulness": "how many nearest neighbours stay neighbours",
    "fidelity": "how well neighbourhoods of every size are kept",
    "functionality": "how well one axis follows from another",
    "hierarchy": "how well a tree accounts for the distances",
    "inequality": "how widely the distances differ",
    "linearity": "how near the points lie to a line",
    "manifoldness": "how near the points lie to a smooth curve",
    "nonmonotonicity": "how much one axis rises and falls along another",
    "outlying": "how far some points lie from the rest",
    "regularity": "how evenly the points are spaced",
    "shepardness": "how straight the Shepard diagram is",
    "skinniness": "how thin the shape is",
    "sparsity": "how much the points sit at a few distant spots",
    "striatedness": "how much the points run in stripes",
    "stringiness": "how much the points form a string",
}
_SETTINGS = {
    "blend": "how much distances count beside the order of neighbours",
    "cutoff": "the share of the pairs that are near enough to count",
    "distance_power": "the power to which the map's distances are raised",
    "level": "what the map must keep of the dissimilarities",
    "minkowski_p": "how the map's distances are measured, where 2 is straight",
    "n_neighbors": "how many objects count as neighbours",
    "penalty": "how strongly people and items are kept from falling apart",
    "power": "how much large differences are stretched",
    "radius": "how far neighbours may lie",
    "repulsion": "how strongly objects that are not neighbours push each other away",
    "repulsion_power": "how the push between objects grows with distance",
    "ties": "whether equal dissimilarities must get equal distances",
    "weight_power": "below 0, near pairs count for more than far ones",
}


def _term(name: str) -> str:
    return f"{name} ({MEANINGS[name]})" if name in MEANINGS else name


def choice(fit: Fit) -> list[Finding]:
    search = fit.search
    assert search is not None
    # The aims come first, since they explain the words in which the winner is praised.
    found = [
        Finding("What was the search for?", "", " ".join(_aims(search))),
        Finding("Which map won?", _winner(fit), " ".join([*_settings(search), *_changes(search)])),
    ]
    if search.null_ is not None:
        verdict, *reasons = of_search(search)
        found.append(Finding("Could it be chance?", verdict, " ".join(reasons)))
    return found


def _winner(fit: Fit) -> str:
    search: Any = fit.search
    chosen = {k: v for k, v in search.best_params_.items() if k != MODEL or not is_across(search)}
    settings = [text(f"{name} {choice_name(v)}", 60) for name, v in chosen.items()]
    name = f"{model_name(fit)} with {joined(settings)}" if settings else model_name(fit)
    return f"{name}, the best of {plural(len(search.trials_), 'trial')}."


def _settings(search: Any) -> Iterator[str]:
    if told := [f"{name}: {_SETTINGS[name]}" for name in search.best_params_ if name in _SETTINGS]:
        yield f"({'; '.join(told)}.)"


def _aims(search: Any) -> Iterator[str]:
    weighted = [name for name, weight in search.weights_.items() if weight]
    aims = [f"{'low' if direction(search, n) > 0 else 'high'} {_term(n)}" for n in weighted]
    if weighted == ["misfit", "fidelity"] and search.structures is None:
        yield f"The highest {_term('fidelity')}, unless a map has almost no {_term('misfit')}."
    else:
        yield from _balance(search, aims, weighted)
    if count := int(passed_over(search).sum()):
        yield (
            f"{plural(count, 'trial')} could not win, for a flawed map or one less faithful than "
            "the untuned."
        )


def _balance(search: Any, aims: list[str], weighted: list[str]) -> Iterator[str]:
    yield f"{'The best balance of' if len(aims) > 1 else 'Only'} {joined(aims)}."
    if lowered := [n for n in weighted if n != badness(search) and search.weights_[n] > 0]:
        yield f"A positive weight asks for less {joined(lowered)}, and a negative one for more."
    recorded = {badness(search): search.stress_} | search.indices_
    if idle := [name for name, v in recorded.items() if name not in weighted and not np.isnan(v)]:
        yield f"With a weight of 0, {joined(idle)} had no say."
        yield from (f"{n.capitalize()} is {MEANINGS[n]}." for n in idle if n in MEANINGS)


def _changes(search: Any) -> Iterator[str]:
    untuned, chosen = (search.comparison_.loc[name] for name in ("untuned", "chosen"))
    if search.untuned_embedding_ is None:
        yield "The untuned model failed on these data."
        return
    if np.array_equal(search.untuned_embedding_, search.embeddings_[search.best_index_]):
        unchanged = [remark for remark in search.remarks_ if remark.startswith(UNCHANGED)]
        yield from unchanged or ["That is the untuned model: no other setting did better."]
        return
    changes: dict[str, list[str]] = {"better": [], "worse": []}
    for name in (name for name, weight in search.weights_.items() if weight):
        new, old = cell(chosen[name]), cell(untuned[name])
        if new != old and not np.isnan(untuned[name]):
            is_better = direction(search, name) * (chosen[name] - untuned[name]) < 0
            changes["better" if is_better else "worse"].append(f"{name} ({new} against {old})")
    parts = [f"{how} in {joined(criteria)}" for how, criteria in changes.items() if criteria]
    if parts:
        other = "plain MDS" if is_across(search) else "the untuned map"
        yield f"Beside {other} it is {', and '.join(parts)}."
    else:
        yield "It scores about the same as the untuned map."
