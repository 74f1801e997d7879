"""All eigenvalues of B = −½ J A J, or an estimate of how much of them is negative."""

import numpy as np
from scipy import linalg
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Floats
from ordinate._core.triangle import side
from ordinate._solver.eigen import multiply

_PROBES = 8
_STEPS = 40
_CONVERGED = 1e-3


def inner_products(values: Floats) -> Floats:
    """B, from condensed dissimilarities, in the order in which LAPACK can overwrite it."""
    matrix = squareform(np.square(values, dtype=np.float64))
    matrix -= matrix.mean(axis=0)
    matrix -= matrix.mean(axis=1, keepdims=True)
    matrix *= -0.5
    return matrix.T


def all_eigenvalues(values: Floats) -> Floats:
    """The n eigenvalues, falling. Those that are only round-off are exactly 0."""
    eigenvalues = linalg.eigvalsh(inner_products(values), overwrite_a=True, driver="evd")[::-1]
    return _without_noise(eigenvalues, values.dtype)


def estimate_negative(values: Floats, n_jobs: int | None) -> tuple[float, float]:
    """The sum of the negative eigenvalues, and the lowest, without forming B.

    For a random z of signs, zᵀ f(B) z has the mean trace f(B), and the Lanczos process gives a
    quadrature for it (Ubaru, Chen and Saad, 2017). Here f(λ) = min(λ, 0).
    """
    n = side(len(values))
    probes = np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, n))
    basis, images, block = np.full((1, n), n**-0.5), np.empty((0, n)), probes
    floor = 0.0
    for _ in range(_STEPS):
        for _ in range(2):
            block = block - block @ basis.T @ basis
        _, lengths, block = np.linalg.svd(block, full_matrices=False)
        if not len(block := block[lengths > floor]):  # B has a low rank, and all of it is found.
            break
        basis, block = np.vstack([basis, block]), multiply(values, block, np.float64, n_jobs)
        images = np.vstack([images, block])
        floor = max(floor, _noise(values.dtype) * float(np.linalg.norm(block)))
    nodes, vectors = np.linalg.eigh(basis[1:] @ images.T)
    weights = np.mean(np.square(probes @ basis[1:].T @ vectors), axis=0)
    # A node that has converged is an eigenvalue, so its weight is exactly 1. That fails for one
    # that was found as often as there are probes: it may be repeated more often still.
    misses = np.linalg.norm(vectors.T @ images - nodes[:, None] * (vectors.T @ basis[1:]), axis=1)
    copies = np.isclose(nodes[:, None], nodes, rtol=_CONVERGED, atol=0).sum(axis=1)
    weights[(misses < _CONVERGED * np.abs(nodes)) & (copies < _PROBES)] = 1
    negative = np.minimum(_without_noise(nodes, values.dtype), 0)
    return float(weights @ negative), float(negative[0])


def _noise(dtype: np.dtype) -> float:
    return max(1e-12, float(np.finfo(dtype).eps))


def _without_noise(eigenvalues: Floats, dtype: np.dtype) -> Floats:
    return np.where(np.abs(eigenvalues) > _noise(dtype) * eigenvalues.max(), eigenvalues, 0.0)
