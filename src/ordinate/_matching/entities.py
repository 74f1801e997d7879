"""From the pairs of one list to its entities."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from ordinate._core.arrays import Ints
from ordinate._matching.comparison import compare
from ordinate._matching.learning import Learner
from ordinate._matching.records import Records

_LARGEST = 300  # Records of which every pair is compared at once.


def entities(records: Records, learner: Learner, n_jobs: int | None) -> Ints:
    """A number for each record. Two groups join if their pairs are matches on average.

    So a record that fits two entities joins one of them, and does not chain them together.
    """
    labels = _groups(len(records), learner, 0)
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    starts, unused = sizes.cumsum() - sizes, len(records)
    for size in np.unique(sizes[sizes > 2]):
        members = order[starts[sizes == size, None] + np.arange(size)]
        i, j = (members[:, k].ravel() for k in np.triu_indices(size, 1))
        log_odds = learner.odds_of(compare(records, i, records, j, n_jobs))
        doubts = expit(-log_odds).reshape(len(members), -1)
        for group in np.flatnonzero(doubts.max(axis=1) >= 0.5):
            parts = fcluster(linkage(doubts[group], "average"), 0.45, "distance")
            labels[members[group]], unused = unused + parts, unused + parts.max()
    return labels


def _groups(n: int, learner: Learner, least: float) -> Ints:
    """Records that a chain of links joins. A group that is too large loses its weakest links."""
    i, j, log_odds = learner.pairs.i, learner.pairs.j, learner.log_odds
    is_link = log_odds > least
    while True:
        graph = sparse.coo_array((np.ones(is_link.sum()), (i[is_link], j[is_link])), (n, n))
        labels = connected_components(graph, directed=False)[1].astype(np.intp)
        is_crowded = is_link & (np.bincount(labels)[labels[i]] > _LARGEST)
        if not is_crowded.any():
            return labels
        is_link &= ~is_crowded | (log_odds > np.quantile(log_odds[is_crowded], 0.2))
