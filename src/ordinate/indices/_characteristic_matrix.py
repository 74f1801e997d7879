"""MINE's characteristic matrix: the most mutual information that a grid of each shape captures.

This is the algorithm ApproxMaxMI of Reshef et al. (2011), Detecting novel associations in large
data sets.
"""

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel


def characteristic_matrix(x: Floats, y: Floats, cells: int, clump_factor: int) -> Floats:
    """M[a, b] for grids of a × b ≤ `cells`, with a, b ≥ 2. The other entries are NaN."""
    return np.maximum(_one_way(x, y, cells, clump_factor), _one_way(y, x, cells, clump_factor).T)


def _one_way(x: Floats, y: Floats, cells: int, clump_factor: int) -> Floats:
    """The scores with y cut into rows of equal size, and x cut where it tells the most."""
    n, order = len(x), np.argsort(x)
    tie_ends = np.append(np.flatnonzero(np.diff(x[order])) + 1, n)
    _, y_groups, y_sizes = np.unique(y[order], return_inverse=True, return_counts=True)
    y_ends = np.cumsum(y_sizes)
    counts = np.arange(n + 1.0)
    x_log_x = counts * np.log(np.maximum(counts, 1))

    scores = np.full((cells // 2 + 1, cells // 2 + 1), np.nan)
    for b in range(2, cells // 2 + 1):
        most_columns = cells // b
        row_ends = _equipartition(y_ends, b)
        rows = np.searchsorted(row_ends, y_ends)[y_groups]
        clump_ends = _clumps(rows, tie_ends)
        if len(clump_ends) > clump_factor * most_columns:
            clump_ends = _equipartition(clump_ends, clump_factor * most_columns)
        entropy = _least_entropy(rows, len(row_ends), clump_ends, most_columns, x_log_x)
        information = np.maximum(entropy[0] - entropy[1:], 0) / n
        sides = np.minimum(np.arange(2, most_columns + 1), max(2, len(row_ends)))
        scores[2 : most_columns + 1, b] = np.minimum(information / np.log(sides), 1)
    return scores


@kernel
def _equipartition(ends: Ints, n_bins: int) -> Ints:
    """Merge consecutive groups into bins of nearly equal size. Both are given by their ends."""
    n = ends[-1]
    bins = np.empty(n_bins, np.int64)
    count = opened = previous = 0
    target = n / n_bins
    for end in ends:
        held = previous - opened
        if held > 0 and abs(end - opened - target) >= abs(held - target):
            bins[count] = opened = previous
            count += 1
            target = (n - opened) / (n_bins - count)
        previous = end
    bins[count] = n
    return bins[: count + 1]


@kernel
def _clumps(rows: Ints, tie_ends: Ints) -> Ints:
    """The ends of the runs of points in one row. Tied x in several rows make a run of their own."""
    mixed = -1
    ends = np.empty(len(tie_ends), np.int64)
    count, start, last_row = 0, 0, mixed
    for end in tie_ends:
        row = rows[start]
        for point in range(start + 1, end):
            if rows[point] != row:
                row = mixed
        if row == mixed or row != last_row:
            count += 1
        ends[count - 1] = start = end
        last_row = row
    return ends[:count]


@kernel
def _least_entropy(
    rows: Ints, n_rows: int, ends: Ints, most_columns: int, x_log_x: Floats
) -> Floats:
    """The least n · H(row | column) with at most 1, 2, … columns that are cut between clumps.

    It adds over columns, so a best cut of the first t clumps extends a best cut of fewer.
    """
    n_clumps = len(ends)
    least = np.full((most_columns, n_clumps), np.inf)  # By columns − 1 and the last clump.
    counts, costs = np.empty(n_rows, np.int64), np.empty(n_clumps)
    for first in range(n_clumps):
        # The cost of a column from this clump to each later one: m log m − Σ c log c.
        start = point = ends[first - 1] if first else 0
        for row in range(n_rows):
            counts[row] = 0
        total = 0.0
        for last in range(first, n_clumps):
            while point < ends[last]:
                row = np.uint64(rows[point])  # type: ignore[assignment]
                total += x_log_x[counts[row] + 1] - x_log_x[counts[row]]
                counts[row] += 1
                point += 1
            costs[last - first] = x_log_x[point - start] - total

        for level in range(most_columns):
            before = 0.0
            if first:
                if level == 0:
                    continue
                before = least[level - 1, first - 1]
            best = least[level, first:]
            for step in range(n_clumps - first):
                cost = before + costs[step]
                best[step] = cost if cost < best[step] else best[step]
    return least[:, -1]
