"""Bayesian optimisation by expected improvement (Jones, Schonlau and Welch, 1998)."""

from abc import abstractmethod

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._optimize.base import Optimizer
from ordinate._optimize.space import Point, squared_distances

_N_GLOBAL, _N_LOCAL = 200, 200
_N_LEADERS = 3
_LOCAL_RADII = np.geomspace(0.005, 0.3, _N_LOCAL)[:, None]
_OVERHANG = 0.1  # Draws beyond a bound land on it, where the best Stoploss often lies.
_PENDING_RADIUS = 0.1


class BayesianOptimizer(Optimizer):
    """Proposes the candidate of greatest expected improvement under a surrogate of the loss."""

    _fitted: Floats = np.empty(0)

    @abstractmethod
    def _fit(self, x: Floats, z: Floats) -> None:
        """Fit the surrogate to n × p features in [0, 1] and n responses of mean 0 and range 1."""

    @abstractmethod
    def _predict(self, x: Floats) -> tuple[Floats, Floats]:
        """Means and standard deviations of the responses at `x`, as states × candidates arrays."""

    def _propose(self) -> Point | None:
        candidates = self._candidates()
        if not candidates:
            return None
        x = self.space.features(candidates)
        z = responses(np.array(list(self._losses.values())))
        if not z.any():  # Nothing to model yet, so fill the widest gap.
            return candidates[self._gaps(x).argmax()]

        if not np.array_equal(z, self._fitted):
            self._fit(self.space.features(list(self._losses)), z)
            self._fitted = z
        gain = expected_improvement(*self._predict(x), z.min()).mean(axis=0)
        return candidates[(gain * self._room(x)).argmax()]

    def _candidates(self) -> list[Point]:
        """New points all over the space, on its bounds, and at every scale around the best."""
        rng, p = self._rng, len(self.space)
        unit = rng.uniform(-_OVERHANG, 1 + _OVERHANG, (_N_GLOBAL, p))
        leaders = sorted(self._losses, key=self._losses.__getitem__)[:_N_LEADERS]
        if leaders:
            centres = rng.choice(self.space.to_unit(leaders), _N_LOCAL)
            unit = np.vstack([unit, centres + _LOCAL_RADII * rng.normal(size=centres.shape)])
        points = dict.fromkeys(self.space.to_points(unit))
        return [point for point in points if point not in self._seen]

    def _gaps(self, x: Floats) -> Floats:
        """The squared distance from each row of `x` to the nearest trial."""
        return squared_distances(x, self.space.features(list(self._seen))).min(axis=1)

    def _room(self, x: Floats) -> Floats:
        """A factor that falls to 0 at trials still running, so that a batch spreads out."""
        pending = self.space.features([point for point in self._seen if point not in self._losses])
        return (1 - np.exp(-squared_distances(x, pending) / _PENDING_RADIUS**2)).prod(axis=1)


def responses(losses: Floats) -> Floats:
    """Turn losses into responses of mean 0 and range 1, or into zeros if they are all alike.

    A response is log(1 + excess / median excess), where the excess is over the best loss, so that
    a few dreadful trials do not flatten all the others. A failure counts as the worst trial.
    """
    succeeded = np.isfinite(losses)
    z = np.zeros(len(losses))
    if losses[succeeded].any():
        excess = losses[succeeded] / abs(losses[succeeded]).max()  # Or differences could overflow.
        excess -= excess.min()
        if excess.any():
            median = np.median(excess[excess > 0])
            z[succeeded] = np.log(median + excess) - np.log(median)
    z[~succeeded] = z.max(initial=0) or 1
    return (z - z.mean()) / np.ptp(z) if len(set(z)) > 1 else np.zeros(len(z))


def expected_improvement(mean: Floats, sd: Floats, best: float) -> Floats:
    """E max(0, best − Z) for normal Z: sd · (u Φ(u) + φ(u)), with u = (best − mean) / sd."""
    from scipy.special import ndtr

    u = (best - mean) / sd
    return sd * (u * ndtr(u) + np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi))
