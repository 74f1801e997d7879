"""The network of Herath, Roughan and Glonek, from landmark dissimilarities to coordinates."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numba.extending import register_jitable

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.jit import kernel
from ordinate._kernels.arrays import aligned_zeros, for_kernel
from ordinate._kernels.elementary import if_less
from ordinate._kernels.lanes import PADDING, add_product, filled, load, store

# The kernel keeps a tile of this many rows and outputs in registers.
_ROWS, _OUTPUTS = 4, 2 * PADDING


@saved("network")
@dataclass(frozen=True)
class Network:
    """Dense layers in single precision, with ReLU between them.

    The input is (δ − `centre`) / `spread`, and the output is in multiples of `scale`.
    """

    centre: Floats
    spread: float
    weights: list[Floats]
    biases: list[Floats]
    scale: float

    def __call__(self, values: Floats) -> Floats:
        terms = self.centre, 1 / self.spread, self._layers, len(self.biases[-1]), self.scale
        return _forward(for_kernel(values), *terms)

    @cached_property
    def _layers(self) -> tuple[Floats, ...]:
        """Each as tiles × (inputs + 1) × `_OUTPUTS`, with the biases last."""
        layers = []
        for weights, biases in zip(self.weights, self.biases, strict=True):
            table = np.pad(np.vstack([weights, biases]), [(0, 0), (0, -len(biases) % _OUTPUTS)])
            tiles = table.reshape(len(table), -1, _OUTPUTS).swapaxes(0, 1)
            layers.append(aligned_zeros(tiles.shape, np.float32))
            layers[-1][:] = tiles
        return tuple(layers)

    def __post_init__(self) -> None:
        # The kernels check no bounds, and these arrays may come from a damaged file.
        sizes = [len(self.centre), *map(len, self.biases)]
        if [w.shape for w in self.weights] != list(pairwise(sizes)):
            raise ValueError("the layers of the network do not fit together")


@kernel
def _forward(
    values: Floats,
    centre: Floats,
    factor: float,
    layers: tuple[Floats, ...],
    axes: int,
    scale: float,
) -> Floats:
    signal = np.zeros((len(values) + -len(values) % _ROWS, len(centre)), np.float32)
    for row in range(len(values)):
        for j in range(len(centre)):
            signal[row, j] = (values[row, j] - centre[j]) * factor
    for depth, layer in enumerate(layers):
        signal = _dense(signal, layer, 0.0 if depth + 1 < len(layers) else -np.inf)
    points = np.empty((len(values), axes))
    for row in range(len(values)):
        for axis in range(axes):
            points[row, axis] = signal[row, axis] * scale
    return points


@kernel
def _dense(signal: Floats, layer: Floats, floor: float) -> Floats:
    """max(signal · weights + biases, floor). Unlike BLAS, it sums alike whatever the batch."""
    tiles, inputs = layer.shape[0], layer.shape[1] - 1
    stride = tiles * _OUTPUTS
    result = np.empty((len(signal), stride), np.float32)
    zero = filled(0.0, layer)
    for row in range(0, len(signal), _ROWS):
        for tile in range(tiles):
            first = tile * (inputs + 1) * _OUTPUTS
            a = b = c = d = _load_tile(layer, first + inputs * _OUTPUTS, zero)
            for i in range(inputs):
                weights = _load_tile(layer, first + i * _OUTPUTS, zero)
                a = _add(a, signal[row, i], weights)
                b = _add(b, signal[row + 1, i], weights)
                c = _add(c, signal[row + 2, i], weights)
                d = _add(d, signal[row + 3, i], weights)
            for offset, sums in enumerate((a, b, c, d)):
                at = (row + offset) * stride + tile * _OUTPUTS
                store(result, at, if_less(sums[0], floor, floor, sums[0]))
                store(result, at + PADDING, if_less(sums[1], floor, floor, sums[1]))
    return result


@register_jitable
def _load_tile(layer: Floats, at: int, like: Any) -> Any:
    return load(layer, at, like), load(layer, at + PADDING, like)


@register_jitable
def _add(sums: Any, value: float, weights: Any) -> Any:
    return add_product(sums[0], value, weights[0]), add_product(sums[1], value, weights[1])
