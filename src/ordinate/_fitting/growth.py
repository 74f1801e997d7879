"""Adding objects to a fitted map for good.

They are placed, the model descends from there with all objects free, and the result is aligned
with the old map. A large map skips the descent until its placed objects are many enough to matter.
"""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.errors import InputError, warn
from ordinate._fitting.model import Model, fit_input, sets_aside, unfitted
from ordinate._map.fitted import FittedMap
from ordinate._map.frame import aligned, radius
from ordinate._map.layout import Layout
from ordinate._map.mapper import Mapper, holding, parts_of
from ordinate._map.novelty import FLAGGED_ABOVE
from ordinate._map.restricted import constraints_of
from ordinate._metrics.input import Input, as_read_by
from ordinate._pairs.joining import Arrivals, arrivals
from ordinate._pairs.wild import Wild, find_wild

_FEWEST_TO_WAIT, _MOST_PLACED = 10_000, 0.03
_BY_CHANCE = 0.001


def grow(mapper: Mapper, X: Any, weights: Any, variables: Any) -> None:
    """`partial_fit` of a fitted model or search."""
    fitted, old = parts_of(mapper).map, mapper.embedding_
    assert fitted is not None
    check_weights(fitted, weights)
    reader = fitted.everyone or fitted.reference
    come = arrivals(reader, mapper.ids_, len(old), X, fitted.kept_pairs())
    assert come.source is not None
    placed = fitted.locate(come.new, mapper.n_jobs, variables)
    known, fixed = constraints_of(fitted.layout)
    if known is not None:
        terms = known.of_new(variables, come.new.ids, len(come.new))
        known = replace(known, terms=come.among(known.terms, terms))
    if fixed is not None:
        fixed = np.vstack([fixed, np.full((come.n - len(old), old.shape[1]), np.nan)])

    # A search across models sets wild objects aside, whichever model wins.
    is_across = isinstance(getattr(mapper, "estimator", ""), list | tuple | None)
    is_free, wild = known is None and fixed is None, None
    if is_free and (is_across or sets_aside(fitted.model)):
        wild = find_wild(come.source, weights)
    target, source = staying(mapper, come), come.source if wild is None else wild.rest
    is_sampled = fitted.layout.sampling is not None and reader.metric.kind != "dissimilarity"
    may_wait = is_free and is_sampled and weights is None
    may_wait = may_wait and can_wait(mapper, come, wild, fitted.n_placed)
    if may_wait and not _needs_room(fitted, come, mapper.n_jobs):
        nearest = fitted.reference.nearest(come.new, 1, mapper.n_jobs)[1][:, 0]
        reference = replace(fitted.reference, objects=source.objects, preparation=source.steps)
        layout = _with_placed(fitted.layout, placed, nearest)
        grown = FittedMap(fitted.model, reference, layout, n_placed=fitted.n_placed + len(placed))
    else:
        rows = slice(None) if wild is None else wild.others
        given = weights if wild is None else wild.weights, known, fixed
        start = come.among(old, placed)[rows]
        is_waiting = np.arange(come.n) >= len(old) - fitted.n_placed
        grown = descended(
            fitted, source, start, target[rows], is_waiting[rows], mapper.n_jobs, *given
        )
    grown = grown.beside(wild)
    everyone = grown.everyone and come.dressed(grown.everyone)
    if grown.strays:
        warn(grown.strays.note)
    holding(mapper, replace(grown, reference=come.dressed(grown.reference), everyone=everyone))
    mapper.moves_ = moves(target[: len(old)], mapper.embedding_)


def descended(
    fitted: FittedMap,
    source: Input,
    start: Floats,
    target: Floats,
    is_waiting: Bools,
    n_jobs: int | None,
    *given: Any,
) -> FittedMap:
    """A map of `source` by the same model, from `start` and in the frame of `target`.

    Objects that were only placed so far, which `is_waiting` marks, move as freely as new ones.
    """
    model = unfitted(cast(Model, fitted.model), prepare=None, n_jobs=n_jobs)
    if hasattr(model, "init"):
        model = unfitted(model, init=start, n_init=1, _settled=target[~is_waiting])
    reference, layout = fit_input(model, as_read_by(model, source), *given)
    return FittedMap(fitted.model, reference, aligned(layout, target))


def staying(mapper: Mapper, come: Arrivals) -> Floats:
    """The old position of each object, or NaN if it is new, replaced or was not drawn to scale."""
    old, strays = mapper.embedding_, parts_of(mapper).strays
    target = come.among(old, np.full((len(come.rows), old.shape[1]), np.nan))
    target[strays.rows if strays else []] = np.nan
    return target


def moves(before: Floats, after: Floats) -> Floats:
    """How far each object has gone, in radii of the map as it was."""
    is_known = ~np.isnan(before[:, 0])
    size = radius(before[is_known]) if is_known.any() else 0
    return np.linalg.norm((after[: len(before)] - before) / (size or 1), axis=1)


def can_wait(mapper: Mapper, come: Arrivals, wild: Wild | None, n_placed: int) -> bool:
    """Whether placing will do for now, after `n_placed` objects for which it already did."""
    n, strays = len(mapper.embedding_), parts_of(mapper).strays
    is_tame = np.array_equal(wild.rows if wild else [], strays.rows if strays else [])
    is_few = n > _FEWEST_TO_WAIT and n_placed + len(come.rows) <= _MOST_PLACED * n
    return is_few and is_tame and come.n == n + len(come.rows) > n


def _needs_room(fitted: FittedMap, come: Arrivals, n_jobs: int | None) -> bool:
    """Whether a rank map gets more strangers than chance would bring.

    It would place each in the group that is least unlike it, and so hide a new one.
    """
    if not fitted.layout.placer.is_local:
        return False
    familiar = fitted.familiar(n_jobs)
    flagged = np.count_nonzero(familiar.novelty(come.new) > FLAGGED_ABOVE)
    return familiar.chance_of(int(flagged), len(come.new))[1] < _BY_CHANCE


def check_weights(fitted: FittedMap, weights: Any) -> None:
    """A map does not keep the weights of its pairs, and would silently lose them."""
    sample, metric = fitted.layout.sample, fitted.reference.metric
    if weights is not None or sample.weights is None:
        return
    may_lack = metric.kind != "features" or metric.allows_gaps
    if np.ptp(sample.weights[sample.weights > 0] if may_lack else sample.weights):
        raise InputError(
            "This map was fitted with weights, which it does not keep. In Python, pass those of "
            "all pairs, with the old objects first: partial_fit(X, weights=W)."
        )


def _with_placed(layout: Layout, placed: Floats, nearest: Ints) -> Layout:
    """With more anchors, each of which borrows what the model knows of its `nearest` old one."""
    placer, sample, count = layout.placer, layout.sample, len(placed)
    n = len(placer.anchors)

    def counted_on(groups: Ints | None) -> Ints | None:
        return None if groups is None else np.append(groups, n + np.arange(count))

    placer = replace(
        placer,
        anchors=np.vstack([placer.anchors, placed]),
        rule=placer.rule.take(np.append(np.arange(n), nearest), 1),
        masses=None if placer.masses is None else np.append(placer.masses, np.ones(count)),
        originals=counted_on(placer.originals),
    )
    return replace(layout, placer=placer, sample=replace(sample, twins=counted_on(sample.twins)))
