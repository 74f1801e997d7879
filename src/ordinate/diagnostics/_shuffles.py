"""What permutation tests share: random orders of the objects, and the p-value."""

from collections.abc import Callable, Iterator

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.triangle import row_chunks

LEVEL = 0.05  # A result counts as significant if its p-value is at most this.
Statistic = Callable[[Ints], Floats]  # From a batch of orders of the objects to a value for each.


def random_orders(
    n: int, count: int, seed: int, strata: Ints | None = None, cells: int = 2**18
) -> Iterator[Ints]:
    """Batches of permutations, one to a row. An object moves only within its stratum."""
    rng = np.random.default_rng(seed)
    for batch in row_chunks(count, n, cells):
        size = batch.stop - batch.start
        if strata is None:
            yield rng.permuted(np.tile(np.arange(n), (size, 1)), axis=1)
        else:
            orders = np.empty((size, n), np.int64)
            orders[:, np.argsort(strata)] = np.argsort(strata + rng.random((size, n)), axis=1)
            yield orders


def under_permutation(
    statistic: Statistic, n: int, count: int, seed: int, strata: Ints | None = None
) -> Floats:
    """The statistic in `count` random orders of `n` objects."""
    return np.concatenate([[], *map(statistic, random_orders(n, count, seed, strata))])


def share_between_groups(centred: Floats, codes: Ints) -> Statistic:
    """R²: the share of the sum of squares of n × k centred values that the groups explain."""
    sizes = np.bincount(codes)
    by_group, starts = np.argsort(codes), np.cumsum(sizes) - sizes

    def statistic(orders: Ints) -> Floats:
        sums = np.add.reduceat(centred[orders[:, by_group]], starts, axis=1)
        return np.sum(sums**2 / sizes[:, None], axis=(1, 2)) / np.sum(centred**2)

    return statistic


def p_value(observed: float, null: Floats) -> float:
    """(1 + the permutations that score as high) / (1 + all). Values within 1e-9 count as tied."""
    if not len(null) or np.isnan(observed):
        return float("nan")
    return float((1 + np.sum(null >= observed - 1e-9)) / (1 + len(null)))
