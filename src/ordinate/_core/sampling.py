"""Samples that are the same in every run, so that the same input gives the same result."""

import numpy as np

from ordinate._core.arrays import Ints


def sample_rows(n: int, most: int, seed: int = 0) -> Ints:
    """At most `most` of the numbers below `n`, in rising order."""
    return np.sort(np.random.default_rng(seed).choice(n, min(n, most), replace=False))
