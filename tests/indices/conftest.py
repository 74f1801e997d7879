import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def cloud(rng):
    """Sixty points on a noisy parabola."""
    x = rng.uniform(-1, 2, 60)
    return np.column_stack([x, x**2 + 0.3 * rng.normal(size=60)])


@pytest.fixture
def lattice():
    return 0.1 * np.indices((12, 12)).reshape(2, -1).T


@pytest.fixture(params=["smooth", "five columns", "ties", "repeats"])
def points(request, rng, cloud):
    """Maps for comparing a fast routine with its definition. Two are full of exact ties."""
    return {
        "smooth": cloud,
        "five columns": rng.normal(size=(45, 5)),
        "ties": rng.integers(0, 9, (50, 2)).astype(float),
        "repeats": np.repeat(cloud[:15], 3, axis=0),
    }[request.param]
