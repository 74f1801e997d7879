"""The dissimilarities of several subjects, who need not all have judged the same objects."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing, warn
from ordinate._core.memory import check_memory
from ordinate._core.triangle import position
from ordinate._inputs.objects import Objects
from ordinate._inputs.stacks import by_subject, united
from ordinate._metrics.metric import Metric
from ordinate._pairs.pairs import Pairs, check_range, make_pairs
from ordinate._pairs.reference import Reference, prepared
from ordinate._pairs.training import Training, check_count
from ordinate._pairs.weights import read_weights
from ordinate.prepare._preparation import Preparation


@dataclass(frozen=True, kw_only=True)
class SubjectPairs(Pairs):
    """The subjects' mean, and in the same unit the condensed values of `each`."""

    each: Floats
    subjects: list[Any]


@saved("subjects_metric")
@dataclass(frozen=True)
class Subjects(Metric):
    """Subject k measures by `references[k]`, whose objects are these `rows[k]` of the map's.

    New objects are measured as they are read: a row holds their dissimilarities to the map's
    objects for each subject in turn, and last for an average subject.
    """

    names: list[Any]
    references: list[Reference]
    rows: list[Ints]
    kind = "dissimilarity"
    is_one_set = False

    def read(self, X: Any, like: Objects | None = None) -> Objects:
        assert like is not None
        parts, first = by_subject(X), self.references[0]
        channels: dict[int, tuple[Reference, Ints, Any]]
        if parts is None and len(self.names) > 1:
            if first.metric.kind != "dissimilarity":
                raise InputError("Each subject has features of its own. Pass a table for each.")
            everyone = Reference(first.metric, like, first.preparation)
            channels = {len(self.names): (everyone, np.arange(len(like)), X)}
        else:
            given = self._numbered(X, parts or {self.names[0]: X})
            channels = {k: (self.references[k], self.rows[k], part) for k, part in given.items()}
        new = {k: reference.read(part) for k, (reference, _, part) in channels.items()}
        ids, places = united(
            {k: o.ids for k, o in new.items()}, {k: len(o) for k, o in new.items()}
        )
        count = len(places[0] if ids is None else ids)
        values = np.full((count, len(self.names) + 1, len(like)), np.nan)
        for (k, (reference, rows, _)), at in zip(channels.items(), places, strict=True):
            reference.metric.check(new[k])
            values[at[:, None], k, rows] = reference.metric.between(
                new[k].items, reference.objects.items
            )
        return Objects(values.reshape(count, -1), ids)

    def _numbered(self, X: Any, parts: dict[Any, Any]) -> dict[int, Any]:
        if isinstance(X, list | tuple | np.ndarray) and by_subject(X) is not None:
            if len(parts) != len(self.names):
                raise InputError(f"The map has {len(self.names)} subjects, and X {len(parts)}.")
            return parts
        if unknown := [name for name in parts if name not in self.names]:
            raise InputError(f"The map has no subject {listing(unknown)}.")
        return {self.names.index(name): part for name, part in parts.items()}

    def between(self, a: Any, b: Any) -> Floats:
        return a


def read_subjects(
    X: Any, weights: Any, metric: Metric, steps: Preparation, n_components: int, n_jobs: int | None
) -> Training:
    """A single matrix or table is one subject."""
    parts = by_subject(X)
    references, condensed = {}, {}
    for name, part in ({0: X} if parts is None else parts).items():
        with _naming(name if parts else None):
            references[name], condensed[name] = _read_one(part, metric, steps, n_jobs)
    ids, rows = united(
        {name: each.objects.ids for name, each in references.items()},
        {name: len(each.objects) for name, each in references.items()},
    )
    n, names = len(rows[0] if ids is None else ids), list(references)
    check_count(n, n_components)
    check_memory(40 * len(names) * n * n, f"A fit of {len(names):,} subjects × {n:,} objects")
    each = np.full((len(names), n * (n - 1) // 2), np.nan)
    for target, values, own in zip(each, condensed.values(), rows, strict=True):
        i, j = np.triu_indices(len(own), 1)
        target[position(own[i], own[j], n)] = values
    if partial := [name for name, own in zip(names, rows, strict=True) if len(own) < n]:
        warn(
            f"Subject {listing(partial)} lacks some of the {n:,} objects, whose pairs count as "
            "missing there. Check that an object has the same label for all subjects."
        )
    counts = (each == each).sum(axis=0)
    mean = np.where(counts, np.nansum(each, axis=0) / np.maximum(counts, 1), np.nan)
    pairs = make_pairs(mean, 1.0, read_weights(weights, n, ids), ids)
    subjects = Subjects(names, list(references.values()), rows)
    return Training(
        Reference(subjects, Objects(np.arange(n), ids, ids)),
        pairs.extended(SubjectPairs, each=each / pairs.unit, subjects=names),
    )


def _read_one(
    X: Any, metric: Metric, steps: Preparation, n_jobs: int | None
) -> tuple[Reference, Floats]:
    """Unlike a whole input, one subject's pairs need not link its objects."""
    if sparse.issparse(X) and metric.kind == "dissimilarity":
        raise InputError("A subject's matrix cannot be sparse. Use NaN for its missing pairs.")
    steps, objects = prepared(metric.read(X), metric, steps)
    check_count(metric.count(objects), 1)
    metric = metric.learn(objects)
    values, unit = metric.condensed(objects, None, n_jobs)
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    check_range(values, low, high, unit, objects.ids)
    if not high > 0:
        raise InputError("All dissimilarities are zero or missing.")
    values = np.maximum(values, 0, dtype=np.float64) * unit
    return Reference(metric, metric.keep(objects), steps), values


@contextmanager
def _naming(subject: Any) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Subject {subject}: {error}" if subject is not None else error) from None
