import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import spatial
from scipy.stats import ortho_group

from ordinate import InputError, OrdinateWarning
from ordinate.diagnostics import procrustes

A, B = np.random.default_rng(0).normal(size=(2, 15, 3))


def test_agrees_with_scipy():
    _, aligned, disparity = spatial.procrustes(A, B)
    result = procrustes(A, B)
    assert result.m_squared == pytest.approx(disparity)
    assert procrustes(B, A).m_squared == pytest.approx(disparity)
    centre = A.mean(axis=0)
    assert_allclose(result.aligned, centre + aligned * np.linalg.norm(A - centre))
    assert_allclose(result.aligned, result.scale * B @ result.rotation + result.translation)
    assert_allclose(result.residuals, np.linalg.norm(result.aligned - A, axis=1))
    assert np.isnan(result.p_value)


@pytest.mark.parametrize("size", [1e-200, 3, 1e200])
def test_undoes_any_similarity(size):
    moved = size * (A @ ortho_group.rvs(3, random_state=0) * [1, 1, -1] + 5)
    result = procrustes(A, moved)
    assert result.m_squared < 1e-25
    assert_allclose(result.aligned, A, atol=1e-12)


def test_without_rescaling_distances_stay():
    aligned = procrustes(A, 3 * B, rescale=False).aligned
    assert_allclose(spatial.distance.pdist(aligned), spatial.distance.pdist(3 * B))


def test_fewer_axes_are_padded():
    flat = np.column_stack([B[:, :2], np.zeros(15)])
    for pair in (A, B[:, :2]), (B[:, :2], A):
        assert procrustes(*pair).m_squared == pytest.approx(spatial.procrustes(A, flat)[2])


def test_p_value():
    options = {"n_permutations": 199, "random_state": 0}
    assert procrustes(A, A + 0.3 * B, **options).p_value == 0.005
    assert procrustes(A, B, **options).p_value > 0.05


def test_rows_are_matched_by_id(model):
    other = model.to_frame().sample(frac=1, random_state=0).drop("s4")
    with pytest.warns(OrdinateWarning, match="no row for 's4'"):
        result = procrustes(model, other)
    assert result.m_squared < 1e-25
    assert list(result.aligned.index) == [name for name in model.ids_ if name != "s4"]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (B[:-1], "14 rows"),
        (np.ones((15, 2)), "coincide"),
        (np.where(B > 1, np.nan, B), "finite"),
        (pd.DataFrame(B).sample(frac=1, random_state=0), "by number or by position"),
    ],
)
def test_bad_maps(other, message):
    with pytest.raises(InputError, match=message):
        procrustes(A, other)
