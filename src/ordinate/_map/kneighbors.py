"""The training objects nearest to new ones, by their true dissimilarities."""

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import check_number
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._inputs.objects import Objects
from ordinate._neighbors.finder import chunks_of
from ordinate._pairs.reference import Reference

MOST_TO_SCAN = 10_000  # With more training objects, an index proposes the candidates.


def nearest_objects(
    reference: Reference, new: Objects, count: int, n_jobs: int | None
) -> tuple[Floats, Ints]:
    """Rising dissimilarities, and positions. Where too few pairs are known, NaN and −1."""
    n, metric = len(reference.objects), reference.metric
    check_number("n_neighbors", count, at_least=1, at_most=n, whole=True)
    values, rows = np.empty((len(new), count)), np.empty((len(new), count), np.intp)

    def scan(run: slice) -> None:
        table = reference.dissimilarities(new.take(run))
        rows[run] = np.argsort(table, axis=1, kind="stable")[:, :count]
        values[run] = np.take_along_axis(table, rows[run], axis=1)

    def search(run: slice) -> None:
        metric.check(new.take(run))
        values[run], rows[run] = reference.finder(n_jobs).nearest(new.items[run], count)

    threads = n_jobs if metric.thread_safe else 1
    if n <= max(MOST_TO_SCAN, 50 * count) or metric.kind == "dissimilarity" or not len(new):
        thread_map(scan, row_chunks(len(new), n, 2**18), threads)
    else:
        reference.finder(n_jobs)
        thread_map(search, chunks_of(new.items, len(new), 16 * count), threads)
    return values, np.where(np.isnan(values), -1, rows)
