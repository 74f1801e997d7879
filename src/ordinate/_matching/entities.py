"""From the pairs of one list to its entities."""

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from ordinate._core.arrays import Ints
from ordinate._core.triangle import row_chunks
from ordinate._matching.comparison import compare
from ordinate._matching.learning import Learner
from ordinate._matching.records import Records

_LARGEST = 300  # Records of which every pair is compared at once.
_MOST_DOUBT = 0.45  # Under a half, which one certain link and one absent one would average.


def entities(records: Records, learner: Learner, n_jobs: int | None) -> Ints:
    """A number for each record. Two groups join if their pairs are matches on average.

    So a record that fits two entities joins one of them, and does not chain them together.
    """
    labels, cut = _groups(len(records), learner)
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    starts, unused = sizes.cumsum() - sizes, len(records)
    for size in np.unique(sizes[sizes > 2]):
        groups = order[starts[sizes == size, None] + np.arange(size)]
        for run in row_chunks(len(groups), size**2, 2**20):
            i, j = (groups[run, k].ravel() for k in np.triu_indices(size, 1))
            log_odds = learner.odds_of(compare(records, i, records, j, n_jobs))
            doubts = expit(-log_odds).reshape(len(groups[run]), -1)
            for k in np.flatnonzero(doubts.max(axis=1) > _MOST_DOUBT):
                parts = fcluster(linkage(doubts[k], "average"), _MOST_DOUBT, "distance")
                labels[groups[run][k]], unused = unused + parts, unused + parts.max()
    # A record that was cut off only for the size of its group follows its strongest link.
    cut = cut[np.argsort(learner.log_odds[cut])]
    i, j = learner.pairs.i[cut], learner.pairs.j[cut]
    sizes = np.bincount(labels)[labels]
    is_stray = (sizes[i] == 1) & (sizes[j] > 1)
    labels[i[is_stray]] = labels[j[is_stray]]
    return labels


def _groups(n: int, learner: Learner) -> tuple[Ints, Ints]:
    """Records that a chain of links joins, and the weak links that were cut in large groups."""
    i, j, log_odds = learner.pairs.i, learner.pairs.j, learner.log_odds
    is_link = log_odds > 0
    while True:
        graph = sparse.coo_array((np.ones(is_link.sum()), (i[is_link], j[is_link])), (n, n))
        labels = connected_components(graph, directed=False)[1].astype(np.intp)
        is_crowded = is_link & (np.bincount(labels)[labels[i]] > _LARGEST)
        if not is_crowded.any():
            return labels, np.flatnonzero((log_odds > 0) & ~is_link)
        is_link &= ~is_crowded | (log_odds > np.quantile(log_odds[is_crowded], 0.2))
