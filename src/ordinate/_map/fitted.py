"""A fitted map as a value: all that placing, diagnostics, plots and saving need of a fit."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._inputs.objects import Objects, row_labels
from ordinate._map.defects import Defect, find_defects
from ordinate._map.layout import Layout
from ordinate._map.novelty import Familiar, placed_table
from ordinate._map.restricted import by_variables, constraints_of
from ordinate._map.sample import PairSample
from ordinate._map.strays import Strays
from ordinate._pairs.isolation import usual_isolation
from ordinate._pairs.nearest import Partners, all_partners, among_distinct
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.population import Population
from ordinate._pairs.reference import Reference
from ordinate._pairs.sampling import MOST_TO_THIN
from ordinate._pairs.wild import Wild
from ordinate._placement.partners import place_among
from ordinate._placement.people import PersonPlacer
from ordinate._placement.placer import Placer
from ordinate._placement.quality import check_placed
from ordinate._transformations.ranks import RankRecipe
from ordinate._transformations.shepard import Shepard, kept_shepard

_MOST_FOR_TIES = 10_000  # An object then takes a few milliseconds.


class MapModel(Protocol):
    """What a map needs of its model. `Model` lies in a higher layer, and documents the methods."""

    n_components: int
    metric: Any
    metric_params: dict[str, Any] | None
    n_jobs: int | None

    def get_params(self, deep: bool = True) -> dict[str, Any]: ...
    def _needs_all_pairs(self) -> str | None: ...
    def _suited(self, pairs: Pairs) -> Pairs: ...
    def _mapped_pairs(self, pairs: Pairs) -> Pairs: ...
    def _stress_at(self, mapped: Pairs, points: Floats, placer: Placer) -> float: ...
    def _shepard(self, placer: Placer, sample: PairSample, refit: bool) -> Shepard: ...


@saved("map")
@dataclass(frozen=True)
class FittedMap:
    """The `layout` that `model` gave the `reference` objects.

    `model` is an unfitted copy, so later changes to the estimator's parameters do not reach it.
    If the fit set some `strays` aside, `everyone` holds those too, and reads new objects. The last
    `n_placed` objects were added by placing alone, and have yet to be laid out with the rest.
    """

    model: MapModel
    reference: Reference
    layout: Layout
    strays: Strays | None = None
    everyone: Reference | None = None
    n_placed: int = 0

    def beside(self, wild: Wild | None) -> "FittedMap":
        """This map of the other objects, with the wild ones at its edge."""
        if wild is None:
            return self
        reader, metric = self.reference, self.reference.metric
        found = Population.read(replace(wild.everyone, steps=reader.preparation))[1]
        found = found.measured_like(reader)
        strays = Strays.of(wild, found, reader, self.coordinates)
        kept = found.objects if metric.kind == "dissimilarity" else metric.keep(found.objects)
        return replace(self, strays=strays, everyone=replace(reader, objects=kept))

    @property
    def coordinates(self) -> Floats:
        return self.layout.coordinates

    @property
    def stress(self) -> float:
        return self.layout.stress

    @property
    def defects(self) -> list[Defect]:
        return find_defects(self.layout, self.reference.objects.ids)

    def place(self, X: Any, n_jobs: int | None, variables: Any = None) -> Floats:
        """The positions of new objects, each on its own."""
        return self.locate(self._read(X), n_jobs, variables)

    def judge(self, X: Any, n_jobs: int | None, variables: Any = None) -> pd.DataFrame:
        """`place`, with each object's novelty."""
        points = self.locate(new := self._read(X), n_jobs, variables)
        if new is None:  # Its variables are all that is known of it, and they are its position.
            novelty = self._familiar_points.novelty(Objects(points))
            return placed_table(points, row_labels(variables), novelty)
        if isinstance(self.layout.placer, PersonPlacer) and len(new):
            compared = Objects(self.reference.dissimilarities(new))
        else:
            compared = self._to_others(new) if self.reference.metric.is_one_set else Objects(points)
        return placed_table(points, new.ids, self.familiar(n_jobs).novelty(compared))

    def locate(self, new: Objects | None, n_jobs: int | None, variables: Any = None) -> Floats:
        """`place`, for objects that have been read."""
        if new is None or variables is not None or constraints_of(self.layout).variables:
            return by_variables(self.layout, new, variables)
        placed = self._place(self._to_others(new), n_jobs)
        return placed if self.strays is None else self.strays.attract(new, placed)

    def familiar(self, n_jobs: int | None) -> Familiar:
        """What new objects are compared with. Strays are left out, so their like is flagged."""
        if "_familiar" not in vars(self):
            vars(self)["_familiar"] = self._new_familiar(n_jobs)
        return vars(self)["_familiar"]

    def _new_familiar(self, n_jobs: int | None) -> Familiar:
        reference, placer = self.reference, self.layout.placer
        if isinstance(placer, PersonPlacer):
            return Familiar.of_rows(placer.table, "nan_euclidean")
        if not reference.metric.is_one_set:
            return self._familiar_points
        if reference.metric.kind == "dissimilarity" and reference.isolation is None:
            if (pairs := self.kept_pairs()) is None:
                raise InputError(
                    "An early release saved this map of a matrix, and kept too little of it to "
                    "tell a stranger. Fit it again for novelty. Placing without that still works."
                )
            reference = replace(reference, isolation=usual_isolation(pairs))
        return Familiar.of(reference, self.layout.sample.twins, placer.same, n_jobs)

    @cached_property
    def _familiar_points(self) -> Familiar:
        return Familiar.of_rows(self.coordinates, "euclidean")

    def kept_pairs(self) -> Pairs | None:
        """All the dissimilarities of the fit, if it was small enough for the map to keep them."""
        sample, placer = self.layout.sample, self.layout.placer
        if not sample.is_whole or sample.ends is not None or placer.routes is not None:
            return None
        return Pairs(sample.values, sample.weights, placer.unit, 0, twins=sample.twins)

    def _read(self, X: Any) -> Objects | None:
        is_linear = constraints_of(self.layout).variables is not None
        return None if X is None and is_linear else (self.everyone or self.reference).read(X)

    def _to_others(self, new: Objects) -> Objects:
        """Without the dissimilarities to the strays."""
        if self.strays is None or self.reference.metric.kind != "dissimilarity":
            return new
        return replace(new, items=new.items[:, self.strays.others(len(self.coordinates))])

    def _place(self, new: Objects, n_jobs: int | None) -> Floats:
        n, axes = self.coordinates.shape

        def place(rows: slice) -> tuple[Floats, Ints]:
            values = self.reference.dissimilarities(new.take(rows))
            return self.layout.placer(values), (values == values).sum(axis=1)

        def place_by_partners(rows: slice) -> tuple[Floats, Ints]:
            partners = self._partners(new.take(rows), n_jobs)
            placed = place_among(self.layout.placer, partners)
            if self._settles_ties():
                # Round-off decides which of many tied anchors become partners, so all are taken.
                is_new = partners.values[:, 0] > self.layout.placer.same
                tied = np.flatnonzero(is_new & partners.are_tied())
                for run in row_chunks(len(tied), n, 2**18):
                    values = self.reference.dissimilarities(new.take(rows).take(tied[run]))
                    placed[tied[run]] = self.layout.placer(values)
            return placed, (partners.masses > 0).sum(axis=1)

        width = self._partners_each(new)
        if not (chunks := row_chunks(len(new), width or n, 2**18)):
            return np.empty((0, axes))
        threads = self.reference.metric.threads(n_jobs)
        parts = thread_map(place_by_partners if width else place, chunks, threads)
        placed, known = map(np.concatenate, zip(*parts, strict=True))
        check_placed(placed, known, new)
        return placed

    def _settles_ties(self) -> bool:
        """Whether partners are a sample, of a smooth rank map small enough to take whole."""
        rule = self.layout.placer.rule
        is_smooth = isinstance(rule, RankRecipe) and rule.is_smooth and rule.n > MOST_TO_THIN
        is_measured = self.reference.metric.kind != "dissimilarity"
        return is_smooth and is_measured and len(self.coordinates) <= _MOST_FOR_TIES

    def _partners(self, new: Objects, n_jobs: int | None) -> Partners:
        placer = self.layout.placer
        if placer.originals is None or self.reference.metric.kind == "dissimilarity":
            found = self.reference.partners(new, n_jobs, placer.is_local)
            return found._replace(masses=found.masses * placer.anchor_masses[found.rows])
        # A search among all anchors might find nothing but the repeats of one.
        rows, distinct = self._distinct
        if len(rows) > MOST_TO_THIN:
            found = distinct.partners(new, n_jobs, placer.is_local)
        else:
            found = all_partners(distinct.dissimilarities(new))
        return among_distinct(found, rows, self.reference.finder(n_jobs).nearest(new.items, 1))

    @cached_property
    def _distinct(self) -> tuple[Ints, Reference]:
        assert self.layout.placer.originals is not None
        rows = np.unique(self.layout.placer.originals)
        return rows, self.reference.take(rows)

    def _partners_each(self, new: Objects) -> int | None:
        """About how many anchors each new object is placed against, if not all."""
        if self.reference.metric.kind != "dissimilarity":
            is_large = self.layout.sampling is not None and len(self.coordinates) > MOST_TO_THIN
            return (64 if self.layout.placer.is_local else 1024) if is_large else None
        if sparse.issparse(new.items) and self.model._needs_all_pairs() is None:
            return int(np.diff(new.items.indptr).max(initial=1))
        return None

    def mapped_pairs(self, pairs: Pairs) -> Pairs:
        """The pairs that the map approximates, which some models derive from those given."""
        return self.model._mapped_pairs(self.model._suited(pairs))

    def shepard(self, sample: PairSample | None = None) -> Shepard:
        """The diagram of the pairs that the map kept, or of others with the level fitted anew."""
        refit = sample is not None or self.layout.sample.is_whole
        return self.model._shepard(self.layout.placer, sample or self.layout.sample, refit)

    def stress_at(self, pairs: Pairs, coordinates: Floats) -> float:
        """The model's stress-1 for other objects, with these `pairs`, placed on this map."""
        points = np.ascontiguousarray(coordinates.T / self.layout.placer.scale)
        return float(self.model._stress_at(self.mapped_pairs(pairs), points, self.layout.placer))


kept_shepard.register(FittedMap, FittedMap.shepard)
