"""The objects that a map remembers, in order to measure new ones against them."""

from dataclasses import dataclass, field, replace
from threading import RLock
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._inputs.dataset import Dataset, unpacked
from ordinate._inputs.objects import Objects, object_array
from ordinate._metrics.encoder import Encoder
from ordinate._metrics.features import FeatureMetric
from ordinate._metrics.incomplete import with_gaps_filled
from ordinate._metrics.input import Input
from ordinate._metrics.metric import Metric
from ordinate._metrics.precomputed import ROUND_OFF
from ordinate._neighbors.finder import Finder, chunks_of
from ordinate._neighbors.tables import nearest_first
from ordinate._pairs.nearest import Partners, sampled_partners, stored_partners
from ordinate.prepare._preparation import Preparation

MOST_TO_SCAN = 10_000  # Among more objects, an index proposes the candidates for the nearest.
_BUILDING = RLock()


@saved("reference")
@dataclass(frozen=True)
class Reference:
    """A metric with its settings fixed, and what it kept of the training objects.

    `preparation` holds the steps that were taken on those, to be repeated on new ones. Before
    them, an `encoder` turns a raw table or texts into what the metric takes. A matrix is not
    kept, so the `isolation` of some of its objects is, by which new ones are judged.
    """

    metric: Metric
    objects: Objects
    preparation: Preparation = field(default_factory=Preparation)
    encoder: Encoder | None = None
    isolation: Floats | None = None

    @property
    def kind(self) -> str:
        """What new objects must be: "features", "strings", "dissimilarity" or "objects"."""
        return "strings" if self.encoder and not self.encoder.columns else self.metric.kind

    @property
    def metric_name(self) -> Any:
        """As an estimator's `metric` would give it."""
        if self.encoder is not None:
            return self.encoder.metric
        return getattr(self.metric, "function", None) or getattr(self.metric, "name", "precomputed")

    @property
    def columns(self) -> Any:
        """The names of the input's columns, used or not, if it had names."""
        if self.encoder is None:
            return self.objects.columns
        names = [column.name for column in self.encoder.columns]
        return None if names == list(map(str, range(len(names)))) else object_array(names)

    @property
    def n_features(self) -> int | None:
        """The number of columns that new objects must have, if they are rows."""
        items = self.objects.items
        if self.encoder is not None:
            return len(self.encoder.columns) or None
        if self.metric.kind == "dissimilarity":
            return len(items)
        return int(items.shape[1]) if items.ndim == 2 else None

    @property
    def fills_gaps(self) -> bool:
        """Whether "auto" chose a metric that takes no gaps, only because the table had none."""
        is_plain = self.encoder is not None and self.encoder.metric in ("euclidean", "braycurtis")
        return is_plain and not (self.preparation or self.metric.allows_gaps)

    def read(self, X: Any) -> Objects:
        """New objects, in the form of the training ones."""
        new = self.unprepared(X)
        if self.fills_gaps and isinstance(self.metric, FeatureMetric):
            return with_gaps_filled(new, self.objects, self.metric)
        if not self.preparation:
            return new
        return _with_table(new, self.preparation.on_new(_table(new, self.metric)))

    def unprepared(self, X: Any, *, is_new: bool = True) -> Objects:
        if self.encoder is None:
            return self.metric.read(unpacked(X), like=self.objects)
        return self.encoder(self.raw(X), is_new=is_new)

    def raw(self, X: Any) -> Any:
        """What the encoder takes of `X`."""
        has_table = isinstance(X, Dataset) and X.table is not None
        return X.table if has_table and self.encoder and self.encoder.columns else unpacked(X)

    def as_input(self, X: Any) -> Input:
        """The training objects again, read as they were in the fit and not judged afresh."""
        is_matrix = self.metric.kind == "dissimilarity"
        objects = self.metric.read(X) if is_matrix else self.unprepared(X, is_new=False)
        return Input(X, "", self.metric, objects, self.encoder, self.preparation)

    def take(self, rows: Ints) -> "Reference":
        """A reference of fewer objects, for new objects that this one has already `read`."""
        return replace(self, objects=self.objects.take(rows))

    def dissimilarities(self, new: Objects) -> Floats:
        """The new × reference array, checked. NaN is a missing pair."""
        self.metric.check(new)
        values = np.ascontiguousarray(self.metric.between(new.items, self.objects.items))
        if not (values.min() >= 0 and values.max() < np.inf):
            values = self._mend_or_refuse(values, new)
        return values

    def nearest(self, new: Objects, count: int, n_jobs: int | None) -> tuple[Floats, Ints]:
        """The dissimilarities and positions of the `count` nearest to each new object, in order.

        Where too few pairs are known, NaN and −1 fill the row.
        """
        n = len(self.objects)
        values, rows = np.empty((len(new), count)), np.empty((len(new), count), np.intp)

        def scan(run: slice) -> None:
            table = self.dissimilarities(new.take(run))
            values[run], rows[run] = nearest_first(table, np.arange(n), count=count)

        def search(run: slice) -> None:
            self.metric.check(new.take(run))
            values[run], rows[run] = finder.nearest(new.items[run], count)

        threads = self.metric.threads(n_jobs)
        if (
            n <= max(MOST_TO_SCAN, 50 * count)
            or self.metric.kind == "dissimilarity"
            or not len(new)
        ):
            thread_map(scan, row_chunks(len(new), n, 2**18), threads)
        else:
            finder = self.finder(n_jobs)
            thread_map(search, chunks_of(new.items, len(new), 16 * count), threads)
        return values, np.where(np.isnan(values), -1, rows)

    def partners(self, new: Objects, n_jobs: int | None, is_local: bool) -> Partners:
        """Some dissimilarities of each new object, checked: those stored, or else a sample."""
        self.metric.check(new)
        if self.metric.kind == "dissimilarity":
            found = stored_partners(new.items)
        else:
            found = sampled_partners(self.finder(n_jobs), new.items, is_local)
        return found._replace(values=self._mend_or_refuse(found.values, new, found.rows))

    def finder(self, n_jobs: int | None) -> Finder:
        """An index of the objects. It is built on first use, and is neither saved nor pickled."""
        with _BUILDING:
            if "_finder" not in vars(self):
                vars(self)["_finder"] = Finder(self.metric, self.objects.items, n_jobs)
        return vars(self)["_finder"]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_finder"}

    def _mend_or_refuse(self, values: Floats, new: Objects, rows: Ints | None = None) -> Floats:
        largest = np.fmax.reduce(values, axis=1, keepdims=True)
        for bad, what in (
            (np.isinf(values), "infinite"),
            (values < -ROUND_OFF * largest, "negative"),
        ):
            if bad.any():
                i, j = np.argwhere(bad)[0]
                other = j if rows is None else rows[i, j]
                raise InputError(
                    f"The dissimilarity between new object {new.names([i])} and "
                    f"{self.objects.names([other])} is {what} ({values[i, j]:g})."
                )
        if np.isnan(largest).any():
            raise InputError(
                f"New object {new.names(np.flatnonzero(np.isnan(largest)))} has no known "
                f"dissimilarity to any of the {len(self.objects):,} landmarks or training objects."
            )
        return np.maximum(values, 0)


def prepared(
    objects: Objects, metric: Metric, preparation: Preparation
) -> tuple[Preparation, Objects]:
    """The steps with what they learn from these training objects, and the objects after them."""
    if not preparation:
        return preparation, objects
    preparation.check_suits(metric.kind)
    learnt, table = preparation.learn(_table(objects, metric))
    return learnt, _with_table(objects, table)


def _table(objects: Objects, metric: Metric) -> Any:
    """The items, with labels for the steps' messages if they are dense rows."""
    items = objects.items
    if metric.kind == "objects" and items.ndim == 1:
        items = items.tolist()  # The steps read a list of rows as a table.
    if metric.kind == "dissimilarity" or not isinstance(items, np.ndarray) or items.ndim != 2:
        return items
    return pd.DataFrame(items, objects.ids, objects.columns, copy=False).infer_objects()


def _with_table(objects: Objects, table: Any) -> Objects:
    return replace(objects, items=table.to_numpy() if isinstance(table, pd.DataFrame) else table)
