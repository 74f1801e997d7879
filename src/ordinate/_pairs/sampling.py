"""A few partners for each object, at every scale, that stand for all its pairs.

Deal the objects at random into g groups. An object's m-th nearest within its group then has a rank
of about m g among all, and stands for g objects: that number is its mass. Each g = 1, 4, 16, … is a
tier, which covers the ranks beyond those of the tier before. The last is a plain random sample.
"""

import math
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.progress import report
from ordinate._core.threads import thread_map
from ordinate._core.triangle import full_rows, position, row_chunks
from ordinate._inputs.objects import Objects
from ordinate._metrics.metric import Metric, safe_unit
from ordinate._neighbors.finder import Finder, chunks_of
from ordinate._neighbors.tables import nearest_first
from ordinate._pairs.listed import ListedPairs, make_listed
from ordinate._pairs.pairs import Pairs, Sampling

MOST_TO_THIN = 2000  # Up to here it is quicker to measure all pairs than to search.
_GUIDE_AXES = 8
_FIRST_EFFORT = 3  # Only the first tier must find the very nearest.


class Tier(NamedTuple):
    """Of an object's `taken` nearest in one of so many `groups`, the first `skipped` are left out.

    Each of the rest stands for `mass` objects.
    """

    groups: int
    taken: int
    skipped: int
    mass: float


def tiers(others: int, near: int, far: int, growth: int) -> list[Tier]:
    """Tiers whose masses add up to `others`. The last takes `far` objects, with no search."""
    steps = max(1, round(math.log(others / far, growth)))
    plan, covered = [], 0.0
    for step in range(steps + 1):
        stride = (others / far) ** (step / steps)
        stride, count = (stride, far) if step == steps else (round(stride), near)
        skipped = min(round(covered / stride), count - 1)
        mass = (count * stride - covered) / (count - skipped)
        plan.append(Tier(round(stride), count, skipped, mass))
        covered = count * stride
    return plan


def partner_count(n: int, sampling: Sampling) -> int:
    """The most that an object can get."""
    if n <= MOST_TO_THIN:
        return len(_strata(n - 1, sampling)) - 1
    return sum(
        tier.taken - tier.skipped
        for tier in tiers(n - 1, sampling.near, min(sampling.most_far, n // 3), sampling.growth)
    )


def sampled_pairs(
    metric: Metric, objects: Objects, sampling: Sampling, n_components: int, n_jobs: int | None
) -> ListedPairs:
    """Search for each object's partners, and measure those pairs alone."""
    n, items = len(objects), objects.items
    report("Sampling pairs", 0)
    finder, rng = Finder(metric, items, n_jobs), np.random.default_rng(sampling.seed)
    guide, shares = finder.leading_axes(max(_GUIDE_AXES, n_components))
    far = min(_far_count(sampling, float(shares[:n_components].sum()), n_components), n // 3)
    plan = tiers(n - 1, sampling.near, far, sampling.growth)
    widths = [tier.taken - tier.skipped for tier in plan]
    values, partners = np.empty((n, sum(widths)), np.float32), np.empty((n, sum(widths)), np.int32)
    unit = safe_unit(metric.between(items[:1], items[:: 1 + n // 64]), np.float32)

    def keep(rows: slice, number: int, found: Floats, whom: Ints) -> None:
        columns = slice(sum(widths[:number]), sum(widths[: number + 1]))
        with np.errstate(over="ignore"):
            values[rows, columns] = found[:, plan[number].skipped :] / unit
        partners[rows, columns] = whom[:, plan[number].skipped :]

    for number, tier in enumerate(plan[:-1]):
        groups = np.array_split(rng.permutation(n), tier.groups)
        effort = _FIRST_EFFORT if number == 0 else 1
        keep(slice(None), number, *finder.within(groups, tier.taken, effort))
        report("Sampling pairs", number + 1, len(plan))

    # The far partners. The objects stand in a ring, sorted so that similar ones are together, and
    # each takes those at the same offsets from itself. So each is taken equally often, and evenly
    # spread offsets give it partners from every region.
    ring = by_region(guide, rng.permutation(n).astype(np.int32), n // far)
    places, bounds = np.argsort(ring), np.linspace(1, n, far + 1).astype(int)
    steps = rng.integers(bounds[:-1], bounds[1:])
    masses = np.empty_like(values)
    by_column = np.repeat([tier.mass for tier in plan], widths).astype(np.float32)

    def finish(rows: slice) -> None:
        whom = ring.take(places[rows, None] + steps, mode="wrap")
        found = metric.to_partners(items[rows], items, whom)
        keep(rows, len(plan) - 1, *nearest_first(found, whom))
        values[rows], partners[rows], masses[rows] = nearest_first(
            values[rows], partners[rows], by_column
        )

    thread_map(finish, chunks_of(items, n, far), metric.threads(n_jobs))
    report("Sampling pairs", len(plan), len(plan))
    pairs = _checked(values, partners, masses, unit, sampling, objects)
    measure = partial(_between, metric, items, n_jobs)
    resample = partial(_resampled, metric, objects, sampling, n_components, n_jobs)
    pairs = replace(pairs, guide=guide, measure=measure, resample=resample)
    if not pairs.has_zeros:
        return pairs
    are_twins = pairs.values == 0
    are_twins[are_twins] = finder.look_alike(*pairs.ends(np.flatnonzero(are_twins)))
    return pairs.with_twins(are_twins)


def _resampled(
    metric: Metric, objects: Objects, sampling: Sampling, axes: int, n_jobs: int | None, rows: Ints
) -> ListedPairs:
    return sampled_pairs(metric, objects.take(rows), sampling, axes, n_jobs)


def _between(metric: Metric, items: Any, n_jobs: int | None, rows: Ints, columns: Ints) -> Floats:
    def measure(run: slice) -> Floats:
        return metric.between(items[rows], items[columns[run]])

    runs = row_chunks(len(columns), len(rows), 2**18)
    return np.hstack(thread_map(measure, runs, metric.threads(n_jobs)))


def _far_count(sampling: Sampling, held: float, n_components: int) -> int:
    """So many far partners that sampling raises the stress by only about 0.5%.

    `held` is the share of the data's variance that the map's axes can hold.
    """
    wanted = 40 * n_components / max(held, 0.01) ** 2
    return int(np.clip(wanted, sampling.far, sampling.most_far))


def by_region(points: Floats, rows: Ints, size: int) -> Ints:
    """The rows, halved along their widest axis until no more than `size` are together."""
    if len(rows) <= size:
        return rows
    along = points[points[:, rows[:256]].var(axis=1).argmax(), rows]
    is_low = np.zeros(len(rows), bool)
    is_low[np.argpartition(along, len(rows) // 2)[: len(rows) // 2]] = True
    return np.concatenate([by_region(points, rows[half], size) for half in (is_low, ~is_low)])


def _checked(
    table: Floats, partners: Ints, masses: Floats, unit: float, sampling: Sampling, objects: Objects
) -> ListedPairs:
    """From tables with a row for each object. A pair for which the metric gave NaN is left out."""
    counts = np.full(len(table), table.shape[1])
    values, partners, masses = table.ravel(), partners.ravel(), masses.ravel()
    if has_gaps := bool(np.isnan(table[:, -1]).any()):
        known = ~np.isnan(values)
        counts = known.reshape(table.shape).sum(axis=1)
        values, partners, masses = values[known], partners[known], masses[known]
    pairs = make_listed(values, unit, counts, partners, objects.ids, is_linked=not has_gaps)
    return replace(pairs, weights=masses, masses=masses, sampling=sampling)


def thinned(pairs: Pairs, sampling: Sampling, n_jobs: int | None) -> ListedPairs:
    """A sample of pairs that are all at hand: one from each range of an object's ranks."""
    n = pairs.n

    def choose(run: slice) -> tuple[Ints, Ints, Floats]:
        rng = np.random.default_rng([sampling.seed, run.start])
        shuffled = rng.permutation(n)  # Or tied objects would be chosen by their number.
        block = full_rows(pairs.values, np.arange(run.start, run.stop), np.nan)[:, shuffled]
        orders = np.argsort(np.nan_to_num(block, nan=np.inf), axis=1)
        chosen, sizes = [], []
        for order, known in zip(orders, (block == block).sum(axis=1).tolist(), strict=True):
            edges = _strata(known, sampling)
            sizes.append(np.diff(edges))
            chosen.append(order[edges[:-1] + (rng.random(len(edges) - 1) * sizes[-1]).astype(int)])
        report("Sampling pairs", run.stop, n)
        counts = np.array([len(each) for each in chosen])
        return counts, shuffled[np.concatenate(chosen)], np.concatenate(sizes)

    parts = thread_map(choose, row_chunks(n, n), n_jobs)
    counts, partners, sizes = map(np.concatenate, zip(*parts, strict=True))
    at = position(np.arange(n).repeat(counts), partners, n)
    masses = sizes.astype(pairs.values.dtype)
    given = None if pairs.weights is None else pairs.weights[at]
    return ListedPairs(
        pairs.values[at],
        masses if given is None else masses * given,
        *(pairs.unit, pairs.least, 0, pairs.has_zeros, pairs.twins),
        ids=pairs.ids,
        starts=np.concatenate([[0], counts.cumsum()]),
        partners=partners.astype(np.int32),
        masses=masses,
        given_weights=given,
        sampling=sampling,
        source=pairs,
    )


@lru_cache(maxsize=1024)
def _strata(others: int, sampling: Sampling) -> Ints:
    """The edges of ranges of rank, as many and as wide as the tiers of a search would give."""
    edges = [0]
    while edges[-1] < others:
        width = min(2 * edges[-1] / sampling.near, others / sampling.most_far)
        edges.append(min(others, edges[-1] + max(1, int(width))))
    return np.array(edges)
