"""Whether stress is lower than that of the same numbers in a random order.

Mair, Borg and Rusch (2016), Goodness-of-fit assessment in multidimensional scaling and unfolding.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.checks import Seed, check_choice, check_number
from ordinate._core.errors import InputError
from ordinate._map.fitted import FittedMap
from ordinate._map.mapper import Mapper
from ordinate._pairs.graphs import filled_values
from ordinate._pairs.pairs import Pairs
from ordinate._placement.placer import Gower
from ordinate._search.null import shuffled_columns, shuffled_pairs
from ordinate.diagnostics._columns import FeatureTable, has_columns
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._refits import refit, replicate
from ordinate.diagnostics._shuffles import p_value


@dataclass(frozen=True, eq=False)
class PermutationTest:
    """The map's stress among those of shuffled data.

    Attributes
    ----------
    stress : float
    p_value : float
        The share of all fits, the real one included, that do at least as well in what the model
        minimises: `strain` if it has one, and otherwise `stress`.
    shuffle : {"columns", "pairs"}
    null : Series
        The stress of each permutation.
    strain, null_strain : float and Series, or None
        For classical scaling and Isomap, ‖B − XXᵀ‖ / ‖B‖ of the map and of each permutation.
    """

    stress: float
    p_value: float
    shuffle: str
    null: pd.Series = field(repr=False)
    strain: float | None = None
    null_strain: pd.Series | None = field(default=None, repr=False)


def permutation_test(
    model: Mapper,
    X: Any = None,
    *,
    n_permutations: int = 99,
    shuffle: str | None = None,
    weights: Any = None,
    random_state: Seed = None,
) -> PermutationTest:
    """Refit the model, with all its settings, on shuffled data.

    Parameters
    ----------
    model : fitted model, STOPS or LandmarkMDS
    X, weights
        What was passed to `fit`. Only precomputed dissimilarities must be given again.
    n_permutations : int
    shuffle : {"columns", "pairs"}, optional
        "columns" shuffles each feature on its own, and is the default for a table. "pairs" deals
        the dissimilarities out to other pairs, a test that nearly all real data pass.
    random_state : int, Generator or RandomState, optional
    """
    fit = Fit.of(model)
    check_number("n_permutations", n_permutations, at_least=1, whole=True)
    if shuffle is None:
        shuffle = "columns" if has_columns(fit.map) else "pairs"
    check_choice("shuffle", shuffle, ("columns", "pairs"))
    if shuffle == "columns" and not has_columns(fit.map):
        raise InputError("shuffle='columns' needs a table of two or more features.")
    measured = fit.with_all_pairs(X, weights, "A permutation test")
    table = FeatureTable.of(fit.map, measured) if shuffle == "columns" else None

    def run(number: int, rng: np.random.Generator) -> dict[str, float]:
        if table is None:
            shuffled = shuffled_pairs(measured.pairs, rng)
        else:
            columns = shuffled_columns(table.objects, fit.map.reference.metric, rng)
            shuffled = table.pairs_of(columns.items)
        return _losses(refit(fit.map, shuffled, random_state=rng), shuffled)

    runs = replicate("Permutation", run, n_permutations, fit.map, random_state)
    null = pd.DataFrame.from_dict(runs, orient="index").rename_axis("permutation")
    own = _losses(fit.map, measured.pairs)
    minimised = "strain" if "strain" in own else "stress"
    p = p_value(-own[minimised], -null[minimised].to_numpy())
    strains = own.get("strain"), null.get("strain")
    return PermutationTest(own["stress"], p, shuffle, null["stress"], *strains)


def _losses(fitted: FittedMap, pairs: Pairs) -> dict[str, float]:
    placer = fitted.layout.placer
    if not isinstance(rule := placer.rule, Gower):
        return {"stress": fitted.stress}
    # With B = −½ J δ² J and δ²ᵢⱼ = bᵢᵢ + bⱼⱼ − 2 bᵢⱼ, ‖B‖² needs only the pairs and B's diagonal.
    squares = rule.squares(filled_values(fitted.mapped_pairs(pairs), exact=True).astype(float))
    b = rule.diagonal
    total = (squares @ squares - len(b) * (b @ b) - b.sum() ** 2) / 2
    eigenvalues = np.square(placer.anchors / placer.scale).sum(axis=0)
    strain = np.sqrt(max(0, 1 - eigenvalues @ eigenvalues / total))
    return {"stress": fitted.stress, "strain": float(strain)}
