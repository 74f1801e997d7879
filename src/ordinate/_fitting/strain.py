"""Strain models, whose map is a few eigenvectors."""

from typing import Any

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_choice, check_number
from ordinate._core.errors import InputError, warn
from ordinate._fitting.growth import grow
from ordinate._fitting.model import Model, copy_test
from ordinate._map.layout import Axes, Layout
from ordinate._map.mapper import Mapper
from ordinate._map.restricted import linear_layout
from ordinate._map.sample import PairSample
from ordinate._pairs.graphs import filled_values
from ordinate._pairs.groups import group_means
from ordinate._pairs.pairs import Pairs
from ordinate._placement.placer import Gower, Placer
from ordinate._solver.classical import (
    ROUND_OFF,
    cailliez_constant,
    classical_scaling,
    lingoes_constant,
)
from ordinate._solver.orientation import with_fixed_signs
from ordinate._solver.pair_set import pair_set
from ordinate._solver.spectrum import all_eigenvalues, estimate_negative
from ordinate._transformations.shepard import Shepard, squared_residuals, stress_one

_MOST_FOR_SPECTRUM = 1500


class StrainModel(Model):
    """Classical scaling of a power of the pairs that `_mapped_pairs` gives, in true units."""

    power: float
    additive_constant: str | None

    eigenvalues_: Floats
    explained_variance_ratio_: Floats
    additive_constant_: float

    def _grow_within(self, mapper: Mapper, X: Any, weights: Any, variables: Any) -> None:
        grow(mapper, X, weights, variables)

    def _check_params(self) -> None:
        super()._check_params()
        check_number("power", self.power, above=0)
        if self.additive_constant is not None:
            check_choice("additive_constant", self.additive_constant, ("cailliez", "lingoes"))

    def _copies(self) -> int:
        return 2 if self.additive_constant is None else 7

    def _layout(self, pairs: Pairs) -> Layout:
        mapped = self._mapped_pairs(pairs)
        self._warn_of_weights(pairs)
        if abs(self.power * np.log10(mapped.unit)) > 300:
            raise InputError(f"At power={self.power:g} these units overflow. Rescale the input.")
        scale = mapped.unit**self.power
        powers = filled_values(mapped, exact=True)
        values = powers = powers if self.power == 1 else powers**self.power
        added = added_square = 0.0
        if self.additive_constant == "cailliez":
            added = cailliez_constant(values, self.n_jobs)
            values = values + added
        elif self.additive_constant == "lingoes":
            added_square = 2 * lingoes_constant(values, self.n_jobs)
            values = np.sqrt(values**2 + added_square)

        variables = pairs.constraints.variables
        basis = None if variables is None else variables.span.basis
        scaling = classical_scaling(values, self.n_components, self.n_jobs, basis)
        points, eigenvalues, diagonal = scaling
        if negative := int((eigenvalues < -ROUND_OFF * eigenvalues[0]).sum()):
            warn(
                f"{negative} of the {self.n_components} axes have a negative eigenvalue and are "
                "all zeros: the dissimilarities are not Euclidean. Use fewer axes, or an "
                "additive_constant."
            )
        if pairs.twins is not None and variables is None:
            points = group_means(points, pairs.twins)[:, pairs.twins]
        shares = np.maximum(eigenvalues, 0) / diagonal.sum()
        lost, spectrum = self._negative_sum(values, pairs)
        with np.errstate(over="ignore"):  # The squares of extreme units.
            constant = float(added * scale + added_square / 2 * scale * scale)
            whole = None if spectrum is None else spectrum * scale * scale
            axes = Axes(eigenvalues * scale * scale, shares, constant, lost / diagonal.sum(), whole)

        anchors = np.ascontiguousarray(with_fixed_signs(points).T) * scale
        rule = Gower(diagonal, self.power, added, added_square)
        placer = Placer(anchors, rule, mapped.unit, scale, **copy_test(pairs))
        sample = mapped.shared("sample", lambda: PairSample.of(mapped))
        layout = Layout(placer, _stress(mapped, powers, points), sample, axes=axes)
        return layout if variables is None else linear_layout(layout, variables)

    def _negative_sum(self, values: Floats, pairs: Pairs) -> tuple[float, Floats | None]:
        """The total size of the negative eigenvalues, and the spectrum if it was computed."""
        if self._is_euclidean() and not pairs.n_missing:
            return 0.0, None
        if pairs.n > _MOST_FOR_SPECTRUM:
            return -estimate_negative(values, self.n_jobs)[0], None
        spectrum = all_eigenvalues(values)
        return -float(spectrum[spectrum < 0].sum()), spectrum

    def _is_euclidean(self) -> bool:
        return False

    def _stress_at(self, mapped: Pairs, points: Floats, placer: Placer) -> float:
        points = points * (placer.unit / mapped.unit) ** self.power
        return _stress(mapped, np.nan_to_num(mapped.values) ** self.power, points)

    def _warn_of_weights(self, pairs: Pairs) -> None:
        name = type(self).__name__
        if pairs.n_missing:
            warn(
                f"{name} cannot leave pairs out, so the {pairs.n_missing:,} that are missing or "
                "have weight 0 were filled with their shortest paths through the others."
            )
        if pairs.weights is not None and np.ptp(pairs.weights[pairs.weights > 0]):
            warn(f"{name} cannot weight pairs: the weights count in stress_, but not in the map.")

    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard:
        assert isinstance(placer.rule, Gower)
        values, weights = sample.known(len(placer.anchors))
        distances, powers = sample.distances(placer), values**placer.rule.power
        raw = (sample.values * placer.unit, distances * placer.scale)
        errors = squared_residuals(powers, distances, weights)
        return Shepard(*raw, powers, powers, distances, weights, errors)


def _stress(pairs: Pairs, powers: Floats, points: Floats) -> float:
    sums = np.zeros(3)
    for run, distances in pair_set(pairs).distance_blocks(points):
        weights = 1.0 if pairs.weights is None else pairs.weights[run]
        gaps, targets = distances - powers[run], powers[run].astype(np.float64, copy=False)
        factors = (gaps, gaps), (gaps, distances), (targets, targets)
        sums += [np.einsum("p,p", weights * a, b) for a, b in factors]
    return stress_one(*sums)
