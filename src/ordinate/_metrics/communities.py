"""Dissimilarities of communities that are a plain metric on transformed abundances.

Legendre and Gallagher (2001) for Hellinger's, Aitchison (1986), and Martino and others (2019) for
its robust form, in which zeros stay out of the geometric mean and count as 0.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_number
from ordinate._core.encoding import saved
from ordinate._inputs.objects import Objects
from ordinate._metrics.features import FeatureMetric, check_metric_params, dense

COMMUNITY_METRICS = ("aitchison", "hellinger", "robust_aitchison", "ruzicka")
_EUCLIDEAN, _BRAY_CURTIS = FeatureMetric("euclidean", {}), FeatureMetric("braycurtis", {})


@saved("community_metric")
@dataclass(frozen=True)
class CommunityMetric(FeatureMetric):
    """A metric on amounts of 0 or more, in samples that are not empty."""

    takes: ClassVar[dict[str, tuple[str, ...]]] = {"aitchison": ("pseudocount",)}

    def __post_init__(self) -> None:
        check_metric_params(self.name, self.params, self.takes.get(self.name, ()))
        check_number("pseudocount", self.params.get("pseudocount", 0), at_least=0)

    @property
    def _needs_amounts(self) -> bool:
        return True

    def check(self, objects: Objects) -> None:
        super().check(objects)
        if self.name == "aitchison" and not self.params.get("pseudocount"):
            advice = (
                " The aitchison metric takes logarithms. Use 'robust_aitchison', or add a constant "
                "with metric_params={'pseudocount': 1} (--metric-param pseudocount=1)."
            )
            table = Objects(dense(objects.items), objects.ids, objects.columns)
            self._refuse_cells(table, table.items == 0, "a zero", advice)

    def between(self, a: Any, b: Any) -> Floats:
        if self.name == "ruzicka":
            return ruzicka(a, b)
        return _EUCLIDEAN.between(self._transformed(a), self._transformed(b))

    def _transformed(self, items: Any) -> Any:
        if self.name == "aitchison":
            logs = np.log(dense(items).astype(np.float64) + self.params.get("pseudocount", 0))
            return logs - logs.mean(axis=1, keepdims=True)
        rows = proportions(items)
        if self.name == "hellinger":
            rows.data = np.sqrt(rows.data)
        else:
            rows.data, counts = np.log(rows.data), np.diff(rows.indptr)
            rows.data -= (rows.sum(axis=1) / counts).repeat(counts)
        return rows if sparse.issparse(items) else rows.toarray()


def proportions(items: Any) -> Any:
    """Each row as shares of its total, in a sparse array that stores no zeros."""
    rows = sparse.csr_array(items, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    rows.data /= rows.sum(axis=1).repeat(np.diff(rows.indptr))
    return rows


def ruzicka(a: Any, b: Any) -> Floats:
    """1 − Σ min / Σ max."""
    values = _BRAY_CURTIS.between(a, b)
    return 2 * values / (1 + values)
