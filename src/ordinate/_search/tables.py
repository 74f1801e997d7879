"""The trials of a search as tables."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats
from ordinate._search.stoploss import Stoploss
from ordinate._search.trial import Trial


def trial_table(trials: Sequence[Trial], stoploss: Stoploss) -> Any:
    labels = [label for label in stoploss.weights if label != "stress"]
    return pd.DataFrame(
        {
            "stoploss": stoploss(trial),
            "stress": trial.stress,
            **trial.params,
            **{label: trial.indices.get(label, math.nan) for label in labels},
            "failure": trial.failure,
            "note": " ".join(trial.notes),
            "seconds": trial.seconds,
        }
        for trial in trials
    )


def pareto_front(table: Any, stoploss: Stoploss) -> Any:
    """The rows that no other matches in every criterion and beats in one.

    The criteria are stress, and each index in the direction that its weight favours.
    """
    rows = table[table["failure"] == ""]
    signs = {name: np.sign(weight) for name, weight in stoploss.weights.items()} | {"stress": 1}
    costs = np.nan_to_num(rows[list(signs)].to_numpy(float)) * list(signs.values())
    beaten = [((costs <= cost).all(axis=1) & (costs < cost).any(axis=1)).any() for cost in costs]
    return rows[~np.array(beaten)]


def comparison(untuned: Trial, trials: Sequence[Trial], chosen: Trial, stoploss: Stoploss) -> Any:
    """The chosen trial beside the maps that were not picked for their structure."""
    rows = {"untuned": untuned}
    if stressed := [trial for trial in trials if not math.isnan(trial.stress)]:
        rows["lowest stress"] = min(stressed, key=lambda trial: trial.stress)
    rows["chosen"] = chosen
    table = trial_table(list(rows.values()), stoploss).set_axis(list(rows))
    return table.drop(columns=["failure", "note", "seconds"])


def stacked_maps(trials: Sequence[Trial]) -> Floats:
    """All maps in one array. A failed trial's is NaN, and one of fewer axes is padded with 0."""
    shape = np.max([t.embedding.shape for t in trials if t.embedding is not None], axis=0)
    maps = np.full((len(trials), *shape), np.nan)
    for target, trial in zip(maps, trials, strict=True):
        if trial.embedding is not None:
            target[:] = 0
            target[:, : trial.embedding.shape[1]] = trial.embedding
    return maps
