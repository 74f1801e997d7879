"""Stoploss: badness of fit and structure indices as one number.

Rusch, Mair and Hornik (2023), Structure-based hyperparameter selection with Bayesian optimization
in multidimensional scaling, equations 2 and 3. With σ the square of stress-1:

    additive:        v₀ σ + Σ vₗ Iₗ
    multiplicative:  σ^v₀ Π Iₗ^vₗ

Across models, σ is the square of the misfit, which means the same for all of them.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ordinate._core.checks import check_choice, check_number
from ordinate._core.errors import InputError
from ordinate._search.trial import Trial
from ordinate.indices._scoring import Structure

Structures = Structure | Sequence[Structure] | Mapping[Any, float]

# In a product, a term below this counts as this, so that a 0 neither divides nor ties all trials.
_FLOOR = 1e-12
_TAKEN_LABELS = ("stoploss", "stress", "failure", "note", "seconds", "misfit", "flaw")
_USUAL = ("clusteredness", "faithfulness")
# The default across models is misfit^0.03 / fidelity: half the misfit is worth 2% of fidelity.
# That hardly sways the choice until a map is nearly exact, and then that map wins.
_MISFIT_WEIGHT = 0.015
# With fewer objects misfit counts for more: fidelity is noisy, and users read single distances.
_FEW_OBJECTS = 100
BADNESS = ("stress", "misfit")


@dataclass(frozen=True)
class Stoploss:
    """`weights` has "stress" or "misfit", and then each index.

    If `unbalanced`, `balanced` has yet to scale them by the spread of each term. If the user gave
    no weights, the search `is_guarded`: it may not choose a misleading map (see `guard.py`).
    """

    weights: dict[str, float]
    multiplicative: bool
    unbalanced: bool = False
    is_guarded: bool = False

    @property
    def badness(self) -> str:
        """The measure of badness of fit."""
        return next(iter(self.weights))

    def __call__(self, trial: Trial) -> float:
        """NaN for a trial that failed."""
        total = self.on_sum_scale(trial)
        return math.exp(min(total, 700)) if self.multiplicative else total

    def on_sum_scale(self, trial: Trial) -> float:
        """Stoploss, or the logarithm of the product, which is the easier one to model."""
        if trial.failure:
            return math.nan
        return float(sum(v * self._term(trial, name) for name, v in self.weights.items() if v))

    def _term(self, trial: Trial, name: str) -> float:
        value = getattr(trial, name) ** 2 if name in BADNESS else trial.indices[name]
        return math.log(max(value, _FLOOR)) if self.multiplicative else value

    def balanced(self, design: Sequence[Trial]) -> Self:
        """Divide each weight by the standard deviation of its term over the initial design."""
        if not self.unbalanced:
            return self
        done = [trial for trial in design if not trial.failure]
        weights = {
            name: weight and weight / _spread([self._term(trial, name) for trial in done])
            for name, weight in self.weights.items()
        }
        # Only the ratios matter, and large exponents would overflow a product.
        total = sum(map(abs, weights.values())) if self.multiplicative else 1
        return replace(self, weights={k: v / total for k, v in weights.items()}, unbalanced=False)


def check_usable(trials: Sequence[Trial], stoploss: Stoploss) -> None:
    done = [trial for trial in trials if not trial.failure]
    if not done:
        reason = Counter(trial.failure for trial in trials).most_common(1)[0][0]
        raise InputError(f"All {len(trials)} trials failed. The usual reason: {reason}")
    if stoploss.weights.get("stress") and all(math.isnan(trial.stress) for trial in done):
        raise InputError("This estimator has no stress_, so it must be tuned with stress_weight=0.")


def _spread(terms: list[float]) -> float:
    """A term that does not vary is measured by its size instead."""
    size = max(map(abs, terms), default=0)
    spread = float(np.std(terms)) if terms else 0
    return spread if spread > 1e-9 * max(size, 1) else max(size, 1)


def read_structures(
    structures: Structures | None,
    stress_weight: float,
    combine: str | None,
    taken: Sequence[str] = (),
    *,
    n_across: int | None = None,
) -> tuple[dict[str, Any], Stoploss]:
    """Each structure by its label, and the Stoploss that the arguments of `STOPS` describe.

    `n_across` is the number of objects in a search across models, and None in any other.
    """
    check_number("stress_weight", stress_weight, at_least=0)
    if combine is not None:
        check_choice("combine", combine, ("additive", "multiplicative"))
    if structures is None and n_across:
        # The usual indices are recorded too, to be read, tested and reweighted.
        weight = _MISFIT_WEIGHT * max(1, _FEW_OBJECTS / n_across)
        weights = {"misfit": weight * stress_weight, "fidelity": -1.0}
        weights |= dict.fromkeys(_USUAL, 0.0)
        stoploss = Stoploss(weights, combine != "additive", is_guarded=True)
        return {name: name for name in ("fidelity", *_USUAL)}, stoploss
    if structures is None:
        structures = _USUAL
    elif isinstance(structures, str) or callable(structures):
        structures = [structures]
    if not isinstance(structures, Mapping | list | tuple):
        raise InputError(f"structures must be a list, or a dict of weights, not {structures!r}.")

    labelled: dict[str, Any] = {}
    weights = {"misfit" if n_across else "stress": float(stress_weight)}
    for structure in structures:
        label = _label(structure, [*_TAKEN_LABELS, *taken, *labelled])
        weight = structures[structure] if isinstance(structures, Mapping) else -1.0
        check_number(f"The weight of {label}", weight)
        labelled[label], weights[label] = structure, float(weight)
    if not any(weights.values()):
        raise InputError("There is nothing to optimise: stress and every structure have weight 0.")
    unbalanced = not isinstance(structures, Mapping) and bool(labelled)
    return labelled, Stoploss(weights, combine == "multiplicative", unbalanced, unbalanced)


def _label(structure: Any, taken: Sequence[str]) -> str:
    if not callable(structure):
        if structure in taken:
            raise InputError(f"structures holds {structure!r} twice, or it is no index.")
        return str(structure)
    function = getattr(structure, "func", structure)  # A functools.partial has no name.
    name = getattr(function, "__name__", type(function).__name__)
    labels = (name if number == 1 else f"{name}_{number}" for number in range(1, len(taken) + 2))
    return next(label for label in labels if label not in taken)
