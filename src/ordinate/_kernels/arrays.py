"""Arrays in the form that kernels want."""

import math

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._kernels.lanes import PADDING


def padded(length: int) -> int:
    """The next length at which a row can be read in whole vectors."""
    return PADDING * math.ceil(length / PADDING)


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> Floats:
    """Zeros that start on a cache line, so that no vector of them straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def for_kernel(array: Floats) -> Floats:
    """Contiguous, writable doubles. Numba would compile a kernel again for any other kind."""
    array = np.ascontiguousarray(array, np.float64)
    return array if array.flags.writeable else array.copy()
