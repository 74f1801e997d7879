"""The super smoother: running lines whose span is chosen at each point by cross-validation.

Friedman (1984), A variable span smoother. ACE smooths many responses against the same x, so all
that depends on x alone is prepared once.
"""

from typing import NamedTuple

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel

_SPANS = (0.05, 0.2, 0.5)
_SHORT, _MEDIUM, _LONG = range(3)


class Design(NamedTuple):
    """Sorted x and, for each span and point, the line as a rule on its window's sums.

    The fitted value is `intercepts · Σy + slopes · Σxy`.
    """

    x: Floats
    halves: Ints  # A window reaches this far to each side.
    intercepts: Floats
    slopes: Floats
    inflations: Floats  # 1 / (1 − leverage), or 0 where the point alone decides the line.
    ties: Ints  # The start and stop of each run of equal x.


def prepare(x: Floats) -> Design:
    """Prepare to smooth against x, which is sorted and not constant."""
    n = len(x)
    low, high = max(n // 4, 1) - 1, max(3 * (n // 4), 1) - 1
    while x[high] == x[low]:
        low, high = max(low - 1, 0), min(high + 1, n - 1)
    x = (x - x[n // 2]) / (x[high] - x[low])

    halves = np.array([max(2, int(span * n / 2 + 0.5)) for span in _SPANS])
    is_tied = np.concatenate([[False], x[1:] == x[:-1], [False]])
    ties = np.flatnonzero(is_tied[1:] != is_tied[:-1]).reshape(-1, 2) + np.array([0, 1])
    design = Design(x, halves, np.empty((3, n)), np.empty((3, n)), np.empty((3, n)), ties)
    _fill(design)
    return design


@kernel
def _accumulate(x: Floats, y: Floats, sums: Floats) -> None:
    """Running sums of y and xy, taken from the middle outwards.

    The difference of two gives a window's sum, and a far outlier spoils no window but its own.
    """
    n = len(x)
    middle = n // 2
    plain = product = sums[0, middle] = sums[1, middle] = 0.0
    for j in range(middle, n):
        plain, product = plain + y[j], product + x[j] * y[j]
        sums[0, j + 1], sums[1, j + 1] = plain, product
    plain = product = 0.0
    for j in range(middle - 1, -1, -1):
        plain, product = plain - y[j], product - x[j] * y[j]
        sums[0, j], sums[1, j] = plain, product


@kernel
def _window(j: int, half: int, n: int) -> tuple[int, int]:
    """Centred on j, but shifted at the ends to keep its size."""
    start = max(0, min(j - half, n - 2 * half - 1))
    return np.uint64(start), np.uint64(min(n, start + 2 * half + 1))  # type: ignore[return-value]


@kernel
def _fill(design: Design) -> None:
    x, halves, intercepts, slopes, inflations, _ = design
    n = len(x)
    sums = np.empty((2, n + 1))
    _accumulate(x, x, sums)
    for span in range(3):
        for j in range(n):
            start, stop = _window(j, halves[span], n)
            size = stop - start
            mean = (sums[0, stop] - sums[0, start]) / size
            spread = sums[1, stop] - sums[1, start] - size * mean**2
            # x is in units of its interquartile range, and the second term is rounding error.
            slope = (x[j] - mean) / spread if spread > max(1e-6, 1e-13 * size * mean**2) else 0.0
            intercepts[span, j], slopes[span, j] = 1 / size - slope * mean, slope
            slack = 1 - 1 / size - slope * (x[j] - mean)
            inflations[span, j] = 1 / slack if slack > 1e-10 else 0.0


@kernel
def _lines(design: Design, span: int, sums: Floats, fitted: Floats) -> None:
    n, half = len(fitted), design.halves[span]
    intercepts, slopes = design.intercepts[span], design.slopes[span]
    for j in range(n):
        start, stop = _window(j, half, n)
        plain, product = sums[0, stop] - sums[0, start], sums[1, stop] - sums[1, start]
        fitted[j] = intercepts[j] * plain + slopes[j] * product


@kernel
def _average_ties(ties: Ints, fitted: Floats) -> None:
    for run in range(len(ties)):
        start, stop = ties[run, 0], ties[run, 1]
        total = 0.0
        for j in range(start, stop):
            total += fitted[j]
        for j in range(start, stop):
            fitted[j] = total / (stop - start)


@kernel
def _running_lines(design: Design, span: int, sums: Floats, y: Floats) -> None:
    """Smooth y in place."""
    _accumulate(design.x, y, sums)
    _lines(design, span, sums, y)
    _average_ties(design.ties, y)


@kernel
def smooth(design: Design, y: Floats) -> Floats:
    """The smooth of y, given in the order of the design's x, with bass enhancement 5."""
    n = len(y)
    short, medium, long = _SPANS
    fits, errors, result = np.empty((3, n)), np.empty((3, n)), np.empty(n)
    y_sums, sums = np.empty((2, n + 1)), np.empty((2, n + 1))
    # Numba compiles a function anew for each literal argument.
    short_span, medium_span = np.int64(_SHORT), np.int64(_MEDIUM)

    _accumulate(design.x, y, y_sums)
    for span in range(3):
        fit, error, inflation = fits[span], errors[span], design.inflations[span]
        _lines(design, span, y_sums, fit)
        residual = 0.0
        for j in range(n):
            if inflation[j] > 0:  # Otherwise there is no leave-one-out fit: keep the last one's.
                residual = abs(y[j] - fit[j]) * inflation[j]
            error[j] = residual
        _average_ties(design.ties, fit)
        _running_lines(design, medium_span, sums, error)

    for j in range(n):
        best, least = short, errors[_SHORT, j]
        if errors[_MEDIUM, j] < least:
            best, least = medium, errors[_MEDIUM, j]
        if errors[_LONG, j] < least:
            best, least = long, errors[_LONG, j]
        if least < errors[_LONG, j]:
            best += (long - best) * max(1e-30, least / errors[_LONG, j]) ** 5
        result[j] = best
    _running_lines(design, medium_span, sums, result)

    for j in range(n):
        chosen = min(max(result[j], short), long)
        if chosen >= medium:
            share, other = (chosen - medium) / (long - medium), fits[_LONG, j]
        else:
            share, other = (medium - chosen) / (medium - short), fits[_SHORT, j]
        result[j] = (1 - share) * fits[_MEDIUM, j] + share * other
    _running_lines(design, short_span, sums, result)
    return result
