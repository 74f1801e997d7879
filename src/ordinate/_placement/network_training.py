"""Training the network: Adam on the mean Euclidean error, Σ ‖x − f(δ)‖ / n.

That loss (equation 3 of Herath, Roughan and Glonek) is not among scikit-learn's. Each step sees a
random batch, whose noise rules out the line search of L-BFGS. The Adam in `_solver/momentum.py`
is another rule: it gives all axes of an object one step size, and has no weight decay.
"""

import math
from itertools import pairwise

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.progress import report
from ordinate._placement.network import Network

_HIDDEN = (128, 64, 32)
_BATCH = 128
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 60, 400, 6000
_RATE, _WARM_UP = 3e-3, 50
_DECAY = 0.05  # Weight decay, as in AdamW (Loshchilov and Hutter, 2019).
_INPUT_SIZE = 0.3  # The standard deviation to which the inputs are brought.


def train(values: Floats, points: Floats, seed: int) -> Network:
    """The network that takes each row of `values` near to its row of `points`."""
    rng = np.random.default_rng(seed)
    centre = values.mean(axis=0)
    spread, scale = _size(values - centre) / _INPUT_SIZE, _size(points)
    inputs = ((values - centre) / spread).astype(np.float32)
    targets = (points / scale).astype(np.float32)

    shapes = list(pairwise([values.shape[1], *_HIDDEN, points.shape[1]]))
    weights = [rng.standard_normal(shape, np.float32) * math.sqrt(2 / shape[0]) for shape in shapes]
    weights[-1][:] = 0  # Every object starts at the centre of the map.
    biases = [np.zeros(outputs, np.float32) for _, outputs in shapes]
    moments = [np.zeros((2, *array.shape), np.float32) for array in weights + biases]

    steps = min(max(_EPOCHS * len(inputs) // _BATCH, _FEWEST_STEPS), _MOST_STEPS)
    for step in range(1, steps + 1):
        batch = rng.integers(len(inputs), size=_BATCH)
        slopes = gradients(weights, biases, inputs[batch], targets[batch])
        rate = _RATE * min(step / _WARM_UP, 1 - step / steps)
        for array, slope, (mean, square) in zip(weights + biases, slopes, moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            unbiased = math.sqrt(1 - 0.999**step) / (1 - 0.9**step)
            array *= 1 - rate * _DECAY
            array -= (rate * unbiased) * mean / (np.sqrt(square) + 1e-8)
        if step % 100 == 0 or step == steps:
            report("Training", step, steps)
    return Network(centre, spread, weights, biases, scale)


def gradients(
    weights: list[Floats], biases: list[Floats], inputs: Floats, targets: Floats
) -> list[Floats]:
    """The loss's gradient by each layer's weights, and then by each layer's biases."""
    signals = [inputs]
    for matrix, bias in zip(weights[:-1], biases[:-1], strict=True):
        signals.append(np.maximum(signals[-1] @ matrix + bias, 0))
    error = signals[-1] @ weights[-1] + biases[-1] - targets
    error /= (np.linalg.norm(error, axis=1, keepdims=True) + 1e-9) * len(error)
    by_weights: list[Floats] = []
    by_biases: list[Floats] = []
    for signal, matrix in zip(reversed(signals), reversed(weights), strict=True):
        by_weights.insert(0, signal.T @ error)
        by_biases.insert(0, error.sum(axis=0))
        if signal is not inputs:
            error = (error @ matrix.T) * (signal > 0)
    return by_weights + by_biases


def _size(array: Floats) -> float:
    """The root mean square, computed so that it cannot overflow. It is 1 if all are 0."""
    largest = float(np.abs(array).max())
    return largest * math.sqrt(np.square(array / largest).mean()) if largest else 1.0
