"""What all models share: reading the input, and placing new objects."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar, dataclass_transform

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_number
from ordinate._core.errors import InputError, warn
from ordinate._core.progress import printing
from ordinate._core.threads import thread_count, thread_map
from ordinate._core.triangle import full_rows, row_chunks
from ordinate._dissimilarity.catalogue import make_metric
from ordinate._dissimilarity.objects import Objects
from ordinate._dissimilarity.pairs import ZERO, Pairs
from ordinate._dissimilarity.reference import Reference
from ordinate._dissimilarity.strings import STRING_METRICS
from ordinate._dissimilarity.training import Training, read_training
from ordinate._models.mapper import Mapper
from ordinate._models.shepard import PairSample, Shepard
from ordinate._solver.placement import Placer

C = TypeVar("C", bound=type[Any])


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def parameters(cls: C) -> C:
    """Write the `__init__` that scikit-learn asks for, from this class's fields and its bases'."""
    dataclass(cls, kw_only=True, eq=False, repr=False)
    return cls


@parameters
class Model(Mapper, ABC):
    """A model says how to map checked pairs (`_map`), and what its Shepard diagram shows."""

    n_components: int = field(default=2, kw_only=False)
    metric: Any = "euclidean"
    metric_params: dict[str, Any] | None = None
    n_jobs: int | None = None

    _reference_: Reference = field(init=False)
    _placer_: Placer = field(init=False)
    _sample_: PairSample = field(init=False)

    def fit(self, X: Any, y: Any = None, *, weights: Any = None) -> Self:
        """Fit the map.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or sequence
            n rows of features, n strings, or any n objects, as `metric` requires. With
            `metric="precomputed"`, an n × n matrix, a condensed vector or scikit-bio's
            `DistanceMatrix`, in which NaN is a missing pair.
        y : ignored
        weights : array of shape (n, n), optional
            The weight of each pair. A pair of weight 0 has no effect.
        """
        with printing(getattr(self, "verbose", 0)):
            return self._fit_training(self._read(X, weights))

    def transform(self, X: Any) -> Floats:
        """Place new objects on the fitted map, each on its own.

        `X` is like the training input. With `metric="precomputed"` it holds the dissimilarities
        from each new object to each training object. A copy of a training object lands on it.
        """
        check_is_fitted(self, "embedding_")
        new = self._reference_.read(X)

        def place(rows: slice) -> tuple[Floats, Any]:
            values = self._reference_.dissimilarities(new.take(rows))
            return self._placer_(values), (values == values).sum(axis=1)

        chunks = row_chunks(len(new), len(self.embedding_), 2**18)
        n_jobs = self.n_jobs if self._reference_.metric.thread_safe else 1
        if not chunks:
            return np.empty((0, self.embedding_.shape[1]))
        placed, known = map(np.concatenate, zip(*thread_map(place, chunks, n_jobs), strict=True))
        check_placed(placed, known, new)
        return placed

    def default_space(self) -> dict[str, Any]:
        """The ranges that `STOPS` searches unless it is given others."""
        return {"power": (0.5, 6.0)}

    def _default_space(self, pairs: Pairs) -> dict[str, Any]:
        """`default_space`, with the ranges that depend on the data suited to these."""
        return self.default_space()

    def _read(self, X: Any, weights: Any = None) -> Training:
        self._check_params()
        return read_training(
            X,
            weights,
            make_metric(self.metric, self.metric_params),
            n_components=self.n_components,
            copies=self._copies(),
            n_jobs=self.n_jobs,
        )

    def _fit_training(self, training: Training) -> Self:
        """Fit on input that has been read already, perhaps by another model."""
        self._check_params()
        reference, pairs = training
        placer, stress = self._map(pairs)
        if not (np.isfinite(placer.anchors).all() and np.isfinite(stress)):
            raise InputError("The fit overflowed: the exponents are too extreme for these data.")
        self._placer_, self.embedding_, self.stress_ = placer, placer.anchors.copy(), float(stress)
        self.__dict__.pop("_reference_", None)
        return self._attach(reference)

    def _attach(self, reference: Reference) -> Self:
        """Remember the training objects, unless the model still has its own."""
        if not hasattr(self, "_reference_"):
            self._reference_ = reference
            self._describe_input(reference.objects, reference.n_features)
        return self

    def _detach(self) -> None:
        """Forget the training objects, until `_attach`."""
        del self._reference_
        self._describe_input(Objects(None), None)

    def _check_params(self) -> None:
        check_number("n_components", self.n_components, at_least=1, whole=True)
        thread_count(self.n_jobs)

    def _copies(self) -> int:
        """About how many arrays of all pairs a fit holds at once."""
        return 3

    @abstractmethod
    def _map(self, pairs: Pairs) -> tuple[Placer, float]:
        """The finished map, as the anchors of its placer, and its stress. Sets `_sample_`."""

    @abstractmethod
    def _shepard_of(self, sample: PairSample, refit: bool) -> Shepard:
        """The Shepard diagram of these pairs, with the level fitted to them if `refit`."""

    def _shepard_sample(self) -> Shepard:
        """The Shepard diagram of the pairs that the model kept: all, or 10,000 to 20,000."""
        return self._shepard_of(self._sample_, refit=False)

    def _shepard(self, pairs: Pairs) -> Shepard:
        """The Shepard diagram of all training pairs, in condensed order."""
        return self._shepard_of(PairSample.of(self._mapped_pairs(pairs), None), refit=True)

    def _mapped_pairs(self, pairs: Pairs) -> Pairs:
        """The pairs that the map approximates, which some models derive from those given."""
        return pairs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        name = self.metric if isinstance(self.metric, str) else None
        tags.input_tags.pairwise = tags.input_tags.positive_only = name == "precomputed"
        tags.input_tags.allow_nan = name in ("precomputed", "nan_euclidean")
        tags.input_tags.string = name in STRING_METRICS
        tags.input_tags.sparse = name not in (None, "precomputed", *STRING_METRICS)
        return tags


def copy_test(pairs: Pairs) -> dict[str, Any]:
    """The fields by which a `Placer` knows a copy of one of these objects."""
    same = max(ZERO, min(1e-6, 0.01 * pairs.least)) * pairs.unit
    if not pairs.has_zeros:
        return {"same": same}

    def row_means() -> Floats:
        runs = (np.arange(pairs.n)[rows] for rows in row_chunks(pairs.n, pairs.n))
        means = [np.nanmean(full_rows(pairs.values, run), axis=1, dtype=float) for run in runs]
        return np.concatenate(means) * pairs.unit

    sizes = np.zeros(1, int) if pairs.twins is None else np.bincount(pairs.twins)
    only_twins = (pairs.values == 0).sum() <= (sizes * (sizes - 1) // 2).sum()
    return {"same": same, "row_means": None if only_twins else pairs.shared("means", row_means)}


def check_placed(placed: Floats, known: Any, new: Objects) -> None:
    """Refuse positions that overflowed, and warn of those with too few `known` pairs."""
    if (lost := np.flatnonzero(~np.isfinite(placed).all(axis=1))).size:
        raise InputError(f"New object {new.names(lost)} is too far from the map to be placed.")
    if (loose := np.flatnonzero(known <= placed.shape[1])).size:
        warn(
            f"New object {new.names(loose)} has fewer than {placed.shape[1] + 1} known "
            "dissimilarities, so other positions would fit it equally well."
        )
