from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ordinate import OrdinateWarning
from ordinate._placement.network import Network
from ordinate._placement.network_training import gradients


def layers(*sizes):
    rng = np.random.default_rng(0)
    weights = [rng.normal(size=shape) / np.sqrt(shape[0]) for shape in pairwise(sizes)]
    return weights, [rng.normal(size=size) for size in sizes[1:]]


def forward(weights, biases, signal):
    for matrix, bias in zip(weights[:-1], biases[:-1], strict=True):
        signal = np.maximum(signal @ matrix + bias, 0)
    return signal @ weights[-1] + biases[-1]


@pytest.mark.parametrize("sizes", [(3, 128, 64, 32, 1), (301, 40, 7, 35)])
@pytest.mark.parametrize("rows", [1, 4, 11])
def test_the_kernel_equals_plain_matrix_products(sizes, rows):
    weights, biases = layers(*sizes)
    values = np.random.default_rng(1).random((rows, sizes[0]))
    network = Network(np.full(sizes[0], 0.5), 0.25, weights, biases, 3.0)
    assert_allclose(network(values), 3 * forward(weights, biases, 4 * values - 2), atol=1e-4)


def test_layers_that_do_not_fit_together_are_refused():
    network = Network(np.zeros(4), 1.0, *layers(4, 8, 2), 1.0)
    with pytest.raises(ValueError, match="do not fit"):
        replace(network, centre=np.zeros(3))


def test_the_gradients_are_those_of_the_mean_euclidean_error():
    weights, biases = layers(4, 6, 5, 3, 2)
    inputs, targets = np.split(np.random.default_rng(1).normal(size=(9, 6)), [4], axis=1)
    slopes = gradients(weights, biases, inputs, targets)
    for array, slope in zip(weights + biases, slopes, strict=True):
        for at in np.ndindex(array.shape):
            losses = []
            for nudge in 1e-6, -2e-6:
                array[at] += nudge
                errors = forward(weights, biases, inputs) - targets
                losses.append(np.linalg.norm(errors, axis=1).mean())
            array[at] += 1e-6
            assert slope[at] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-7)


def test_the_network_comes_near_the_optimiser_and_leaves_remote_objects_to_it(small, features):
    neural, optimized = (small(method=m).fit(features[:700]) for m in ("neural", "optimize"))
    new = features[700:]
    assert not np.allclose(neural.transform(new), optimized.transform(new))
    assert neural.placement_quality(new).stress < 1.1 * optimized.placement_quality(new).stress
    assert_array_equal(neural.transform(new + 50), optimized.transform(new + 50))


def test_too_few_examples_are_reported(small, features):
    with pytest.warns(OrdinateWarning, match="only 3 reference objects to learn from"):
        mapper = small(method="neural").fit(features[:3])
    assert_array_equal(mapper.transform(features[:3]), mapper.embedding_)
