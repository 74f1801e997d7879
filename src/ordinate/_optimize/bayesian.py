"""Bayesian optimisation by expected improvement (Jones, Schonlau and Welch, 1998)."""

from abc import abstractmethod

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._optimize.base import Optimizer
from ordinate._optimize.space import Point, squared_distances

_N_GLOBAL, _N_LOCAL = 200, 200
_PENDING_RADIUS = 0.1
T = dict(warp="log", k=1.0, rmin=0.005, rmax=0.3, margin=0.1, top=3, leaf=4, rounds=120, states=20)


class BayesianOptimizer(Optimizer):
    """Proposes the candidate of greatest expected improvement under a surrogate of the loss."""

    _n_fitted = 0

    @abstractmethod
    def _fit(self, x: Floats, z: Floats) -> None:
        """Fit the surrogate to n × p features in [0, 1] and n responses of mean 0 and range 1."""

    @abstractmethod
    def _predict(self, x: Floats) -> tuple[Floats, Floats]:
        """Means and standard deviations of a new response, as states × candidates arrays."""

    def _propose(self) -> Point | None:
        losses = np.array(list(self._losses.values()))
        candidates = self._candidates()
        if not candidates:
            return None
        x = self.space.features(candidates)
        if len(np.unique(losses)) < 2:  # Nothing to model yet, so fill the widest gap.
            return candidates[
                squared_distances(x, self.space.features(list(self._seen))).min(axis=1).argmax()
            ]

        z = responses(losses)
        if self._n_fitted != len(z):
            self._fit(self.space.features(list(self._losses)), z)
            self._n_fitted = len(z)
        gain = expected_improvement(*self._predict(x), z.min()).mean(axis=0)
        return candidates[(gain * self._room(x)).argmax()]

    def _candidates(self) -> list[Point]:
        """New points all over the space, on its bounds, and at every scale around the best."""
        rng, p = self._rng, len(self.space)
        unit = rng.uniform(-T["margin"], 1 + T["margin"], (_N_GLOBAL, p))
        leaders = sorted(self._losses, key=self._losses.__getitem__)[: T["top"]]
        if leaders:
            centres = rng.choice(self.space.to_unit(leaders), _N_LOCAL)
            radii = np.geomspace(T["rmin"], T["rmax"], _N_LOCAL)[:, None]
            unit = np.vstack([unit, centres + radii * rng.normal(size=centres.shape)])
        points = dict.fromkeys(self.space.to_points(unit))
        return [point for point in points if point not in self._seen]

    def _room(self, x: Floats) -> Floats:
        """A factor that falls to 0 at trials still running, so that a batch spreads out."""
        pending = self.space.features([point for point in self._seen if point not in self._losses])
        return (1 - np.exp(-squared_distances(x, pending) / _PENDING_RADIUS**2)).prod(axis=1)


def responses(losses: Floats) -> Floats:
    """Turn losses, not all equal, into responses of mean 0 and range 1."""
    failed = np.isinf(losses)
    excess = losses[~failed] - losses.min()
    z = np.zeros(len(losses))
    if excess.any():
        if T["warp"] == "log":
            z[~failed] = np.log1p(excess / np.median(excess[excess > 0]) / T["k"])
        elif T["warp"] == "sat":
            e = excess / np.median(excess[excess > 0]) / T["k"]
            z[~failed] = e / (1 + e)
        elif T["warp"] == "rank":
            from scipy.special import ndtri
            from scipy.stats import rankdata

            z[~failed] = ndtri(rankdata(excess) / (len(excess) + 1))
            z[~failed] -= z[~failed].min()
        else:
            z[~failed] = excess
    z[failed] = z.max() or 1
    return (z - z.mean()) / np.ptp(z)


def expected_improvement(mean: Floats, sd: Floats, best: float) -> Floats:
    """E max(0, best − Z) for normal Z: sd · (u Φ(u) + φ(u)), with u = (best − mean) / sd."""
    from scipy.special import ndtr

    u = (best - mean) / sd
    return sd * (u * ndtr(u) + np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi))
