import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der
from scipy.spatial.distance import pdist, squareform

from ordinate import MDS
from ordinate._core.progress import reporting
from ordinate._solver import preconditioner
from ordinate._solver.descent import Stop, descend, evaluate
from ordinate._solver.pair_set import Triangle


def rosenbrock(points):
    return 1 + rosen(points[0]), rosen_der(points[0])[None]


def run(**options):
    state = evaluate(rosenbrock, np.array([[-1.2, 1.0, 0.5]]))
    return descend(rosenbrock, state, lambda gradient: gradient / 100, **options)


def test_descent_finds_the_minimum_of_a_curved_valley():
    result = run(max_iter=200, tol=1e-13)
    assert result.n_iter < 100
    assert np.allclose(result.state.points, 1, atol=1e-5)


@pytest.mark.parametrize(
    ("max_iter", "tol", "stop"),
    [(3, 0, Stop.MAX_ITER), (500, 1e-3, Stop.TOLERANCE), (500, 0, Stop.PRECISION)],
)
def test_descent_says_why_it_stopped(max_iter, tol, stop):
    assert run(max_iter=max_iter, tol=tol).stop == stop


def laplacian_of(stiffness):
    square = squareform(stiffness)
    return np.diag(square.sum(axis=1)) - square


@pytest.mark.parametrize("n", [2, 10, 150])
def test_the_laplacian_preconditioner_is_its_pseudo_inverse(n):
    rng = np.random.default_rng(n)
    stiffness, forces = rng.random(n * (n - 1) // 2) ** 4, rng.normal(size=(2, n))
    forces -= forces.mean(axis=1, keepdims=True)
    expected = forces @ np.linalg.pinv(2 * laplacian_of(stiffness), rtol=1e-12)
    assert np.allclose(preconditioner.laplacian(squareform(stiffness), None)(forces), expected)


def test_the_laplacian_survives_springs_thirty_orders_apart():
    # Two rigid pairs joined by four springs of stiffness 1 move apart by force / (2 × 4).
    step = preconditioner.laplacian(squareform([1e30, 1, 1, 1, 1, 1e30]), None)
    assert np.allclose(step(np.array([[1.0, 0, 0, -1]])), [[1 / 16, 1 / 16, -1 / 16, -1 / 16]])


def test_the_diagonal_preconditioner_divides_by_total_stiffness():
    stiffness = np.arange(1.0, 11)
    scale = preconditioner.diagonal(Triangle(5).totals([stiffness[:7], stiffness[7:]]), None)
    assert np.allclose(scale(np.ones((1, 5))), 0.5 / np.diag(laplacian_of(stiffness)))


@pytest.mark.parametrize(
    ("n", "axes", "decimals"), [(12, 1, 9), (30, 2, 9), (49, 3, 1), (100, 2, 2)]
)
@pytest.mark.parametrize("ties", ["primary", "secondary"])
def test_a_small_ordinal_fit_is_the_same_compiled_or_not(n, axes, decimals, ties):
    values = pdist(np.random.default_rng(n).normal(size=(n, 5))).round(decimals)
    model = MDS(axes, metric="precomputed", level="ordinal", ties=ties)
    with reporting(lambda progress: None):  # Only the loop in Python can report its steps.
        in_python = model.fit_transform(values)
    for _ in range(8):  # The later ones run compiled.
        assert np.array_equal(model.fit_transform(values), in_python)
    stress = model.stress_
    general = model.set_params(minkowski_p=2 + 1e-12)  # Any other exponent takes the general way.
    assert general.fit(values).stress_ == pytest.approx(stress, rel=1e-4)
