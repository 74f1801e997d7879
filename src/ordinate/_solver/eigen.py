"""Extreme eigenvalues of B = −½ J A J, where A holds squared dissimilarities and J centres."""

import math
from collections.abc import Callable

import numpy as np
from scipy import linalg
from scipy.linalg import lapack
from scipy.spatial.distance import squareform

from ordinate._core.arrays import Floats
from ordinate._core.jit import kernel
from ordinate._core.threads import thread_map
from ordinate._core.triangle import full_rows, row_blocks, side
from ordinate._kernels.arrays import aligned_zeros, padded
from ordinate._kernels.lanes import add_product, filled, load, load_part, store, total, width

_DENSE_UP_TO = 120
_BLOCK = 4  # The kernel multiplies this many vectors in one pass.
_MOST_STEPS = 100


def extreme_eigen(
    values: Floats, count: int, *, lowest: bool = False, tol: float, n_jobs: int | None
) -> tuple[Floats, Floats]:
    """The `count` highest or lowest eigenvalues, most extreme first, and their vectors as rows.

    `values` are the condensed dissimilarities, not yet squared. The constant vector, whose
    eigenvalue is always 0, is left out. A `tol` above 1e-5 allows single precision.
    """
    n, sign = side(len(values)), -1 if lowest else 1
    size = _BLOCK * math.ceil((count + 1) / _BLOCK)
    found = None
    if n > max(_DENSE_UP_TO, 12 * size):
        dtype = np.float32 if tol > 1e-5 else np.float64
        start = _pivot_rows(values, size)
        if dtype == np.float64:  # In symmetric data, an eigenvector may be orthogonal to them all.
            start[-1] = np.random.default_rng(0).normal(size=n)
        found = _lanczos(lambda v: sign * multiply(values, v, dtype, n_jobs), start, count, tol)
    eigenvalues, vectors = found or _dense(values, count, sign)
    return sign * eigenvalues, vectors


def _dense(values: Floats, count: int, sign: int) -> tuple[Floats, Floats]:
    matrix = squareform(np.square(values, dtype=np.float64)) * (-0.5 * sign)
    n = len(matrix)
    matrix -= matrix.mean(axis=0)
    matrix -= matrix.mean(axis=1, keepdims=True)
    matrix -= 2 * np.linalg.norm(matrix) / n  # Moves the constant vector below all others.
    eigenvalues, vectors, found, _, fault = lapack.dsyevx(matrix, range="I", il=n - count + 1, iu=n)
    eigenvalues = eigenvalues[:found]
    if fault or found != count:  # LAPACK's search by index can fail where eigenvalues are equal.
        eigenvalues, vectors = linalg.eigh(matrix)
    return eigenvalues[::-1][:count], np.ascontiguousarray(vectors.T[::-1][:count])


def _pivot_rows(values: Floats, count: int) -> Floats:
    """A start for Lanczos: the squared dissimilarities from objects that lie far apart.

    Unlike random vectors, they are near the answer and do not depend on the order of the objects.
    """
    n = side(len(values))
    first = int(np.searchsorted(np.cumsum(np.arange(n - 1, 0, -1)), values.argmax(), "right"))
    rows = [full_rows(values, [first])[0]]
    rows.append(full_rows(values, [rows[0].argmax()])[0])
    while len(rows) < count:
        rows.append(full_rows(values, [np.min(rows, axis=0).argmax()])[0])
    return np.square(rows, dtype=np.float64)


def _lanczos(
    apply: Callable[[Floats], Floats], block: Floats, count: int, tol: float
) -> tuple[Floats, Floats] | None:
    """Block Lanczos with full reorthogonalisation. None if it does not converge."""
    size, n = block.shape
    basis, images = np.full((1, n), n**-0.5), np.empty((0, n))
    for _ in range(min(_MOST_STEPS, n // (2 * size))):
        for _ in range(2):  # Once leaves too much round-off if the block is nearly in the span.
            block = np.linalg.qr((block - block @ basis.T @ basis).T)[0].T
        basis, block = np.vstack([basis, block]), apply(block)
        images = np.vstack([images, block])
        eigenvalues, rotation = np.linalg.eigh(basis[1:] @ images.T)
        leading, mix = eigenvalues[::-1][:count], rotation.T[::-1][:count]
        vectors = mix @ basis[1:]
        residuals = np.linalg.norm(mix @ images - leading[:, None] * vectors, axis=1)
        if len(images) > size and residuals.max() <= tol * np.abs(eigenvalues).max():
            return leading, vectors
    return None


def multiply(values: Floats, vectors: Floats, dtype: type, n_jobs: int | None) -> Floats:
    """B times each row of `vectors`, which are centred."""
    count, n = vectors.shape
    bounds = row_blocks(n).tolist()
    shape = (math.ceil(count / _BLOCK), _BLOCK, padded(n))
    blocks, sums = aligned_zeros(shape, dtype), aligned_zeros((len(bounds) - 1, *shape), dtype)
    blocks.reshape(-1, shape[2])[:count, :n] = vectors

    def add(at: int) -> None:
        for block, target in zip(blocks, sums[at], strict=True):
            _add_products(values, n, bounds[at], bounds[at + 1], block, target)

    thread_map(add, range(len(sums)), n_jobs)
    products = sums.sum(axis=0).reshape(-1, shape[2])[:count, :n].astype(np.float64)
    return -0.5 * (products - products.mean(axis=1, keepdims=True))


def squared_row_sums(values: Floats) -> Floats:
    """The sum of each row of A."""
    n = side(len(values))
    ones, sums = aligned_zeros((2, _BLOCK, padded(n)), np.float64)
    if n <= _DENSE_UP_TO:
        return squareform(np.square(values, dtype=np.float64)).sum(axis=1)
    ones[0, :n] = 1
    _add_products(values, n, 0, n, ones, sums)
    return sums[0, :n]


@kernel
def _add_products(
    values: Floats, n: int, first: int, stop: int, vectors: Floats, sums: Floats
) -> None:
    """Add what these rows of the upper triangle, and their mirror image, give to A × 4 vectors."""
    zero, stride = filled(0.0, vectors), vectors.shape[1]
    step = width(zero)
    for i in range(first, stop):
        row = i * n - i * (i + 1) // 2 - i - 1  # Pair (i, j) is at row + j.
        own = (vectors[0, i], vectors[1, i], vectors[2, i], vectors[3, i])
        a, b, c, d = zero, zero, zero, zero
        for j in range((i + 1) // step * step, n, step):
            if i < j <= n - step:
                entry = load(values, row + j, zero)
            else:
                entry = load_part(values, row + j, i + 1 - j, n - j, zero)
            entry *= entry
            a = add_product(a, entry, load(vectors, j, zero))
            b = add_product(b, entry, load(vectors, stride + j, zero))
            c = add_product(c, entry, load(vectors, 2 * stride + j, zero))
            d = add_product(d, entry, load(vectors, 3 * stride + j, zero))
            for k in range(4):
                at = k * stride + j
                store(sums, at, add_product(load(sums, at, zero), entry, own[k]))
        sums[0, i] += total(a)
        sums[1, i] += total(b)
        sums[2, i] += total(c)
        sums[3, i] += total(d)
