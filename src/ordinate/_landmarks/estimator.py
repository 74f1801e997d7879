"""A first, plain version."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone

from ordinate._core.checks import draw_seed
from ordinate._core.encoding import saved
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._dissimilarity.catalogue import make_metric
from ordinate._landmarks.population import Population
from ordinate._landmarks.selection import select
from ordinate._models.mapper import Mapper


@saved
class LandmarkMDS(Mapper):
    def __init__(
        self,
        estimator: Any,
        *,
        n_reference: int = 5000,
        n_landmarks: int = 300,
        selection: str = "representative",
        method: str = "optimize",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.n_reference = n_reference
        self.n_landmarks = n_landmarks
        self.selection = selection
        self.method = method
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, *, weights: Any = None) -> Self:
        if self.method != "optimize" or weights is not None:
            raise NotImplementedError
        inner = getattr(self.estimator, "estimator", self.estimator)
        metric = make_metric(inner.metric, inner.metric_params)
        everyone, seed = Population.read(X, metric), draw_seed(self.random_state)
        rows = np.sort(np.random.default_rng(seed).permutation(len(everyone))[: self.n_reference])
        self.estimator_ = clone(self.estimator).fit(everyone.as_input(rows))
        model = getattr(self.estimator_, "best_estimator_", self.estimator_)
        everyone = everyone.measured_like(model._reference_)
        items = everyone.objects.items[rows]
        chosen, masses = select(
            self.selection,
            model.embedding_,
            lambda row: everyone.metric.between(items[[row]], items)[0],
            self.n_landmarks,
            seed,
        )
        self.reference_indices_, self.landmark_indices_ = rows, rows[chosen]
        self.reference_embedding_, self.stress_ = model.embedding_, model.stress_
        self._placer_ = model._placer_.take(chosen, masses)
        self._reference_, self._landmarks_ = model._reference_, model._reference_.take(chosen)
        self.embedding_ = self._place(everyone.objects, everyone.reference(rows[chosen]))
        self.embedding_[rows] = model.embedding_
        self._describe_input(everyone.objects, self._reference_.n_features)
        return self

    def transform(self, X: Any) -> Any:
        return self._place(self._reference_.read(X), self._landmarks_)

    def _place(self, new: Any, landmarks: Any) -> Any:
        chunks = row_chunks(len(new), self.n_landmarks, 2**18)
        return np.concatenate(
            thread_map(
                lambda rows: self._placer_(landmarks.dissimilarities(new.take(rows))),
                chunks,
                self.n_jobs,
            )
        )
