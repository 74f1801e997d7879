"""Whether the columns of a table of numbers are abundances, or share one scale, or neither."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ordinate._core.arrays import Bools, Floats
from ordinate._metrics.mixed import Taming

_AXIS = re.compile(
    r"(?:x_)?(?:pca?|pcoa?|dim(?:ension)?|comp(?:onent)?|axis|n?mds|umap|t-?sne|svd|lsa|latent"
    r"|emb(?:ed(?:ding)?)?|vec(?:tor)?|pixel|px)[ _.\-\[]*\d[\d_x]*\]?"
)
_COORDINATE = re.compile(
    r"(?:(?:pos|coord|utm)[ _.]?)?[xyz](?:[ _.]?(?:pos|coord|m|km))?|lat|latitude|lon|long|lng"
    r"|longitude|easting|northing"
)
_FEWEST_SPECIES, _MANY = 6, 16


class Numbers:
    """The columns of `values`, in which a gap is NaN. Constant ones say nothing, and are left out.

    Each test is of all rows, and no single cell can turn it.
    """

    def __init__(self, names: Sequence[str], values: Floats) -> None:
        self._names, self._values = [name.strip().casefold() for name in names], values
        self._n, self._width = values.shape

    @cached_property
    def _maxima(self) -> Floats:
        return np.fmax.reduce(self._values)

    @cached_property
    def _are_amounts(self) -> bool:
        return bool(np.fmin.reduce(self._values, axis=None) >= 0)

    def _reach_one_ceiling(self) -> bool:
        """As pixels reach white, and ratings the top of their scale. Few species ever do."""
        top = np.sort(self._maxima)[-1 - self._width // 50]
        is_within = (self._maxima > 1.5 * top).sum() == 0 or self._width >= 50
        return bool(is_within and (self._maxima >= 0.9 * top).mean() >= 0.5)

    def lack_zeros(self) -> bool:
        """Whether the gaps may be absences, in a table that lists only what was found."""
        is_wide = self._width >= _FEWEST_SPECIES and self._are_amounts
        return bool(is_wide and np.isnan(self._values).mean() > 0.4 and self._values.all())

    def are_abundances(self) -> bool:
        if self._width < _FEWEST_SPECIES or not self._are_amounts or self._named(_AXIS):
            return False
        is_present = self._values > 0
        if (self._values == 0).mean() < 0.3 or (~is_present.any(axis=1)).mean() > 0.05:
            return False
        totals: Any = np.nansum(self._values, axis=0, dtype=np.float64)
        if totals.std() < 0.6 * totals.mean() and not self._are_clumped_counts():
            return False
        if (self._maxima == 1).all() and (totals == is_present.sum(axis=0)).all():
            return bool(self._width >= _MANY and is_present.any(axis=1).all())  # Presences.
        return not self._reach_one_ceiling() and not self._differ_in_kind(totals, is_present)

    def _are_clumped_counts(self) -> bool:
        """Species that are about equally common still vary far more than chance would make them."""
        if (np.nan_to_num(self._values) % 1).any():
            return False
        ratios = np.nanvar(self._values, axis=0) / np.nanmean(self._values, axis=0)
        return bool(np.mean(ratios > 2) >= 0.8 and np.median(self._maxima) > 10)

    def _differ_in_kind(self, totals: Floats, is_present: Bools) -> bool:
        """As age and income do beside columns of yes and no, or lengths beside counts."""
        is_whole = (np.nan_to_num(self._values) % 1 == 0).all(axis=0)
        is_usual = is_present.mean(axis=0) > 0.9
        if (is_usual & (is_whole != (is_whole.mean() > 0.5))).any() and self._n >= 10:
            return True
        # A species that is found this often is sometimes found twice.
        is_common = is_present.mean(axis=0) > 0.25
        if is_whole.all() and (self._maxima[is_common] == 1).sum() >= max(1, 0.2 * is_common.sum()):
            return self._n >= 20
        others = totals[~is_usual].max(initial=0)
        return bool(is_usual.any() and totals[is_usual].min() > 20 * others and self._width < 100)

    def are_coordinates(self) -> bool:
        return self._width > 1 and (self._named(_COORDINATE) or self._named(_AXIS))

    def _named(self, pattern: re.Pattern[str]) -> bool:
        return all(map(pattern.fullmatch, self._names))

    def share_a_scale(self) -> bool:
        if self._width == 1 or self.are_coordinates():
            return True
        if self._width >= _MANY and self._are_amounts and self._reach_one_ceiling():
            return True
        known = (np.sort(column[np.isfinite(column)]) for column in self._values.T)
        centres, spreads = np.array([Taming.of(each.astype(float), 1)[:2] for each in known]).T
        spread, is_series = np.median(spreads), self._are_a_series()
        low, high = np.quantile(spreads, [0.1, 0.9])
        is_even = spreads.max() <= (30 if is_series else 3) * spread and high <= 3 * low
        offset = np.abs(centres - np.median(centres)).max()
        if is_even and (is_series or offset <= 4 * spread):
            return True
        return self._are_components(centres, spreads) or (is_series and self._are_a_curve(spreads))

    def _are_a_series(self) -> bool:
        """Many columns that differ only by a number, such as V1 … V300 or wavelengths."""
        stems = {re.sub(r"[\d.]+", "", name) for name in self._names}
        return self._width >= _MANY and len(stems) == 1

    def _are_components(self, centres: Floats, spreads: Floats) -> bool:
        """Centred, and ever less spread, as principal components are whatever their names."""
        is_falling = (spreads[1:] <= 1.25 * spreads[:-1]).all() and spreads[-1] < spreads[0]
        if self._width >= 8:
            return bool(is_falling and (np.abs(centres) < spreads).all())
        means = np.nanmean(self._values, axis=0)
        return bool(is_falling and self._width > 1 and (np.abs(means) < 1e-3 * spreads).all())

    def _are_a_curve(self, spreads: Floats) -> bool:
        """In a spectrum or a time series, each column is much like the next."""
        steps = np.nanstd(np.diff(self._values, axis=1), axis=0)
        return bool(np.mean(steps < np.maximum(spreads[1:], spreads[:-1])) > 0.8)
