"""Bayesian optimisation with one stationary Gaussian process, from scikit-learn."""

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._optimize.bayesian import BayesianOptimizer

_PRIOR_SD = 1.5  # Of the logarithm of each kernel parameter, about its starting value.


class GaussianProcess(BayesianOptimizer):
    """A Matérn 5/2 kernel plus noise, at the mode of the posterior of its parameters."""

    def _fit(self, x: Floats, z: Floats) -> None:
        from scipy.optimize import minimize
        from sklearn.gaussian_process import GaussianProcessRegressor
        from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

        signal = ConstantKernel(0.1) * Matern(np.full(x.shape[1], 0.3), nu=2.5)
        kernel = signal + WhiteKernel(1e-3, noise_level_bounds=(1e-7, 1))
        model = GaussianProcessRegressor(kernel, optimizer=None).fit(x, z)
        centre = kernel.theta

        # scikit-learn's own optimiser takes no prior, and a dozen points need one.
        def penalty(theta: Floats) -> tuple[float, Floats]:
            value, gradient = model.log_marginal_likelihood(theta, True, clone_kernel=False)
            score = (theta - centre) / _PRIOR_SD
            return score @ score / 2 - value, score / _PRIOR_SD - gradient

        mode = minimize(penalty, centre, jac=True, bounds=kernel.bounds, tol=1e-3).x
        self._model = model.set_params(kernel=kernel.clone_with_theta(mode)).fit(x, z)

    def _predict(self, x: Floats) -> tuple[Floats, Floats]:
        mean, sd = self._model.predict(x, return_std=True)
        return mean[None], sd[None]
