"""The trials of a search: their table, and their maps as data for the page's script."""

import copy
import textwrap
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.sampling import sample_rows
from ordinate._core.words import plural
from ordinate._fitting.model import sets_aside, unfitted
from ordinate._fitting.plan import for_all_objects
from ordinate._map.mapper import parts_of
from ordinate._report.blocks import TextTable, cell, rounded, text
from ordinate._report.evidence import Evidence
from ordinate._report.explorer.objects import MOST_AXES
from ordinate._report.search.object_errors import trial_errors
from ordinate._report.source import Origin
from ordinate._scaling import LandmarkMDS
from ordinate._search.stops import history_of, reading_model
from ordinate._search.study import History
from ordinate._search.trial import Trial
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._procrustes import best_move
from ordinate.plot._search import badness, choice_name, criterion_title, front_of_two, is_across

_MOST_COORDINATES = 420_000  # Over all trials: enough for the command line's default search.


@dataclass(frozen=True)
class Trials:
    data: dict[str, Any]
    table: TextTable
    remarks: list[str]


def build(fit: Fit, evidence: Evidence, origin: Origin, shown_rows: Ints) -> Trials:
    """`shown_rows` are the objects of the interactive map, whose ids and colours the trials use."""
    search = fit.search
    assert search is not None
    history = history_of(search)
    table, runs, untuned = _with_untuned(search, history)
    own_rows = pd.RangeIndex(len(fit.ids)) if fit.rows is None else pd.Index(fit.rows)
    own_rows = own_rows if history.rows is None else own_rows[history.rows]
    places = own_rows.get_indexer(shown_rows)
    objects = np.flatnonzero(places >= 0)
    width = min(MOST_AXES, search.embeddings_.shape[2])
    objects = objects[sample_rows(len(objects), max(1, _MOST_COORDINATES // len(runs) // width))]
    rows = places[objects]

    shown = _shown(search, table, untuned)
    errors: list[Floats | None] = [None] * len(runs)
    if history.rows is None:
        errors = trial_errors(fit, evidence, runs, history.reference)
    chosen = search.embeddings_[search.best_index_]
    trials = []
    for at, (run, cells) in enumerate(zip(runs, shown.itertuples(index=False), strict=True)):
        name = "Untuned" if at == len(search.trials_) else f"Trial {at}"
        file, error = name.lower().replace(" ", "-"), errors[at]
        trials.append(
            {"name": name, "file": file, "cells": _sort_keys(cells)}
            | {"error": None if error is None else rounded(error[rows].round(2), 12)}
            | _facts(search, table.iloc[at])
            | _map(run.embedding, chosen, rows)
            | _refit(_of_all(run, history), origin, f"{file}.csv", fit)
        )
    data = {
        "objects": objects.tolist(),
        "trials": trials,
        "chosen": search.best_index_,
        "untuned": untuned,
        "front": search.pareto_front_.index.tolist(),
        "views": _views(search),
    }
    remarks = []
    if history.rows is not None:
        remarks.append(
            f"The search tuned on {len(history.rows):,} random objects, and its scores are theirs. "
            "The chosen model was then fitted to all."
        )
    if len(rows) < len(fit.names):
        remarks.append(
            f"The trials' maps and downloads hold {len(rows):,} of the {len(fit.names):,} objects."
        )
    lacking = sum(m is None and not run.failure for m, run in zip(errors, runs, strict=True))
    if lacking and evidence.objects is not None:
        remarks.append(f"The objects' errors are not known for {plural(lacking, 'trial')}.")
    return Trials(data, TextTable.of(shown), remarks)


def _with_untuned(search: Any, history: History) -> tuple[pd.DataFrame, list[Trial], int]:
    """The table, its trials and the untuned model's place, which is last if it was no trial."""
    table, runs = search.trials_.astype(object), history.trials
    untuned = search.comparison_.astype(object).loc["untuned"]
    names = list(search.space_)
    if len(table) > len(runs):  # It lies outside the space, and was chosen.
        return table, [*runs, history.untuned], len(runs)
    if list(map(str, table.iloc[0][names])) == list(map(str, untuned[names])):
        return table, runs, 0
    table.loc[len(table)] = dict(untuned) | {"failure": history.untuned.failure, "note": ""}
    return table, [*runs, history.untuned], len(runs)


def _shown(search: Any, table: pd.DataFrame, untuned: int) -> pd.DataFrame:
    flawed = search.trials_.index[search.trials_["flaw"] != ""]

    def marks(at: int) -> str | None:
        is_marked = {
            "★ chosen": at == search.best_index_,
            "□ untuned": at == untuned,
            "● front": at in search.pareto_front_.index,
            "✕ flawed": at in flawed,
        }
        return " ".join(name.replace(" ", "\xa0") for name in is_marked if is_marked[name]) or None

    numbers = table.index.where(table.index < len(search.trials_))
    front = pd.DataFrame({"Trial": numbers, "Is": pd.Series(map(marks, table.index), dtype=object)})
    remarks = table.apply(_remark, axis=1).map(
        lambda whole: textwrap.shorten(whole, 40, placeholder=" …") or None
    )
    scores = table.drop(columns=["failure", "note", "seconds", "flaw"], errors="ignore")
    scores = scores.infer_objects()
    shown = pd.concat([front, scores, remarks.rename("failure or note")], axis=1)
    return shown.dropna(axis="columns", how="all")


def _remark(row: pd.Series) -> str:
    texts = (row.get(name) for name in ("failure", "flaw", "note"))
    return " ".join(each for each in texts if isinstance(each, str) and each)


def _sort_keys(cells: tuple[Any, ...]) -> list[Any]:
    def key(value: Any) -> Any:
        if value is None:
            return None
        return rounded(np.array([value]), 6)[0] if isinstance(value, int | float) else str(value)

    return list(map(key, cells))


def _facts(search: Any, row: pd.Series) -> dict[str, Any]:
    names = ["stoploss", badness(search), *search.indices_]
    params = [name for name in search.space_ if not (is_across(search) and pd.isna(row[name]))]
    return {
        "scores": dict(zip(names, rounded(row[names].to_numpy(float), 6), strict=True)),
        "params": [[text(name), text(choice_name(row[name]))] for name in params],
        "results": [[text(name), cell(row[name])] for name in names if not np.isnan(row[name])],
        "remark": text(_remark(row), 1000),
    }


def _of_all(run: Trial, history: History) -> Trial:
    if run.model is None or history.rows is None or history.spaces is None:
        return run
    return replace(run, model=for_all_objects(run.model))


def _refit(run: Trial, origin: Origin, output: str, fit: Fit) -> dict[str, str]:
    """The command and the Python that fit this trial alone."""
    # Fitted alone, a model that keeps outliers would give another map than it did in the search.
    is_other = parts_of(fit.mapper).strays is not None and not sets_aside(run.model)
    if run.failure or run.model is None or is_other:
        return {"command": "", "code": ""}
    model = whole = run.model
    if isinstance(fit.mapper, LandmarkMDS):
        # The search's own steps hold statistics, which the landmark map learns again.
        model = unfitted(model, prepare=reading_model(fit.mapper.get_params()["estimator"]).prepare)
        whole = copy.copy(fit.mapper).set_params(estimator=model)
    code = origin.python(whole)
    return {"command": origin.refit(model, output) if origin.refit else "", "code": code}


def _map(points: Floats | None, chosen: Floats, rows: Ints) -> dict[str, Any]:
    """Some rows of a map as it was fitted, and the `turn` that aligns it to the chosen one."""
    if points is None or not np.isfinite(points).all():
        return {"points": None}
    points, chosen = points[:, :MOST_AXES], chosen[:, :MOST_AXES]
    width = max(points.shape[1], chosen.shape[1])
    wide, chosen = (np.pad(each, ((0, 0), (0, width - each.shape[1]))) for each in (points, chosen))
    turn = best_move(wide, chosen).rotation
    return {
        "points": [rounded(axis, 6) for axis in points[rows].T],
        "turn": turn.round(6).tolist(),
    }


def _views(search: Any) -> list[dict[str, Any]]:
    """The pairs of criteria in which the trials can be shown, each with its own front."""
    names = [*([] if np.isnan(search.stress_) else [badness(search)]), *search.indices_]
    if len(names) == 1:
        return [{"x": names[0], "y": "stoploss", "titles": [names[0], "Stoploss"], "edge": []}]
    return [
        {
            "x": names[0],
            "y": name,
            "titles": [criterion_title(search, each) for each in (names[0], name)],
            "edge": front_of_two(search, names[0], name).tolist(),
        }
        for name in names[1:]
    ]
