import numpy as np
from numpy.testing import assert_allclose

from ordinate import ClassicalMDS


def test_classical_scaling_that_is_linear_in_variables_is_vegans_dbrda(community):
    model = ClassicalMDS(metric="braycurtis", restriction="linear")
    model.fit(community.counts, variables=community.sites[["quantity", "group", "noise"]])
    assert_allclose(model.eigenvalues_[:2], community.vegan["dbrda_eigenvalues"], rtol=1e-9)
    axes = model.embedding_ / np.sqrt(model.eigenvalues_[:2])
    assert_allclose(abs(axes), abs(community.vegan["dbrda_map"].reshape(2, -1).T), atol=1e-8)
