"""What a model makes of a set of dissimilarities."""

from dataclasses import dataclass
from typing import Any, Protocol

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._map.sample import PairSample
from ordinate._pairs.pairs import Sampling
from ordinate._placement.placer import Placer
from ordinate._solver.descent import Stop


@saved("convergence")
@dataclass(frozen=True)
class Convergence:
    """How the best descent ended, and how many starts led to its map."""

    n_iter: int
    stop_reason: str
    n_same_map: int

    def attributes(self) -> dict[str, Any]:
        return {
            "n_iter_": self.n_iter,
            "stop_reason_": self.stop_reason,
            "converged_": self.stop_reason != Stop.MAX_ITER,
            "n_same_map_": self.n_same_map,
        }


@saved("axes")
@dataclass(frozen=True)
class Axes:
    """The eigenvalues of a strain model's axes, in the input's units.

    `explained_variance_ratio` and `negative`, the size of all negative eigenvalues, are stored as
    shares of the trace, and may exceed 1. Users see `shares` instead. `negative` is an estimate
    if it is not 0 and the whole `spectrum` was too costly.
    """

    eigenvalues: Floats
    explained_variance_ratio: Floats
    additive_constant: float
    negative: float
    spectrum: Floats | None

    @property
    def shares(self) -> Floats:
        """Each axis's share of the positive eigenvalues."""
        # However rough the estimate, the positive eigenvalues include the axes' own.
        total = max(1 + self.negative, float(self.explained_variance_ratio.sum()))
        return self.explained_variance_ratio / total

    def remark(self) -> str:
        """How large the negative eigenvalues are. Empty if they are negligible."""
        if self.negative < 5e-4:
            return ""
        size = self.negative / (1 + self.negative)
        how = "an estimated " if self.spectrum is None else ""
        return f"The negative eigenvalues come to {how}{size:.1%} of the positive ones."

    def attributes(self) -> dict[str, Any]:
        return {
            "eigenvalues_": self.eigenvalues.copy(),
            "explained_variance_ratio_": self.shares,
            "additive_constant_": self.additive_constant,
        }


class Detail(Protocol):
    """What a map has beside positions: a restriction, subjects' weights, or items."""

    def attributes(self) -> dict[str, Any]: ...


@saved("layout")
@dataclass(frozen=True)
class Layout:
    """The objects' positions, which are the anchors of `placer`, and how well they fit.

    It knows nothing of the objects themselves, so the trials of a search are light.
    """

    placer: Placer
    stress: float
    sample: PairSample
    convergence: Convergence | None = None
    axes: Axes | None = None
    sampling: Sampling | None = None
    detail: Detail | None = None

    @property
    def coordinates(self) -> Floats:
        """A read-only array of shape (n, axes)."""
        view = self.placer.anchors.view()
        view.flags.writeable = False
        return view

    def attributes(self) -> dict[str, Any]:
        """The public attributes of an estimator with this layout."""
        attributes = {"embedding_": self.coordinates.copy(), "stress_": self.stress}
        for part in self.convergence, self.axes, self.detail:
            attributes |= {} if part is None else part.attributes()
        return attributes
