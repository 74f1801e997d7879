"""The treed Gaussian process with jumps to the limiting linear model (Gramacy and Lee, 2008)."""

from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._optimize.bayesian import BayesianOptimizer

if TYPE_CHECKING:
    from ordinate._optimize.treed_gp.chain import Chain

_LEAF_SURPLUS = 4  # A leaf holds at least this many more observations than there are inputs.
# In rounds. One more trial moves the posterior little, so a chain that carries on settles quickly.
_FIRST_BURN_IN, _BURN_IN = 200, 30
_N_STATES, _THINNING = 20, 6
_TRIED_RADIUS = 0.02


class TreedGaussianProcess(BayesianOptimizer):
    """Averages expected improvement over the states of one chain, which runs through the search."""

    def _prepare(self) -> None:
        self._chain: Chain | None = None

    def _fit(self, x: Floats, z: Floats) -> None:
        from ordinate._optimize.treed_gp.chain import Chain
        from ordinate._optimize.treed_gp.observations import Observations

        data = Observations(x, z, min_leaf=x.shape[1] + _LEAF_SURPLUS)
        if self._chain is None:
            self._chain = Chain(data, int(self._rng.integers(2**63)))
            burn_in = _FIRST_BURN_IN
        else:
            self._chain.observe(data)
            burn_in = _BURN_IN
        states = self._chain.run(burn_in + _N_STATES * _THINNING)
        self._states = list(islice(states, burn_in, None, _THINNING))

    def _predict(self, x: Floats) -> tuple[Floats, Floats]:
        means, sds = zip(*(state.predict(x) for state in self._states), strict=True)
        return np.array(means), np.array(sds)

    def _room(self, x: Floats) -> Floats:
        """Also discount what lies very close to any trial.

        A leaf knows nothing of the trials just across its edge. Left alone, the search would creep
        along an uncertain leaf's edge, pushing the split back by a hair with each trial.
        """
        return super()._room(x) * -np.expm1(-self._gaps(x) / _TRIED_RADIUS**2)
