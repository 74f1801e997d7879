"""Tests of objects that come in units, such as plots that were sampled again and again.

Differences between units and changes within them have errors of their own, so a term is tested in
one or the other (Anderson and ter Braak, 2003). What it adds to the other terms is rearranged, and
those stay in place: Smith's procedure, in Winkler and others (2014).
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError, warn
from ordinate._core.memory import check_memory
from ordinate._core.progress import report
from ordinate._core.triangle import row_chunks
from ordinate.diagnostics._designs.spans import columns_of, new_directions
from ordinate.diagnostics._designs.terms import Design, Term, crossed
from ordinate.diagnostics._shuffles import p_value, random_orders

_FEWEST_TO_REVERSE = 8  # The signs of 8 units allow a p-value of 1/128.
_CELLS = 2**21

Rearranged = Callable[[int, int], Iterator[Floats]]  # From a count and a seed to stacks of columns.


@dataclass(frozen=True)
class TestByUnits:
    """A term's orthonormal `columns`, beside those of the `others`, and how to rearrange them.

    They have a row for each object, or for each unit if a `summary` takes objects to units.
    """

    label: str
    permuted: str
    columns: Floats
    others: Floats
    rearranged: Rearranged
    summary: Floats | None = None

    def p_value(self, products: Floats, count: int, seed: int) -> float:
        """`products` are the objects' inner products."""
        noise = 1e-12 * abs(np.trace(products))
        if self.summary is not None:
            products = self.summary @ products @ self.summary.T
        (observed,) = self._mean_squares(products, self.columns[None])
        null = np.empty(0)
        for stack in self.rearranged(count, seed):
            null = np.append(null, self._mean_squares(products, stack))
            report("Permutation", len(null), count)
        # The term's and the residual's squares have a fixed sum, so F need not be computed: the
        # term's mean square puts the permutations in the same order.
        null = null[~np.isnan(null)]
        size = max(np.abs(null).max(initial=abs(observed)), noise * 1e9)
        highest = np.sum(null >= null.max(initial=observed) - 1e-9 * size)
        if count >= 999 and count / 16 < highest < len(null):
            warn(
                f"There are so few units that no effect of {self.label}, however strong, can reach "
                "p ≤ 0.05."
            )
        return p_value(observed / size, null / size)

    def _mean_squares(self, products: Floats, stack: Floats) -> Floats:
        """NaN for an arrangement that adds nothing to the other terms."""
        stack = stack - self.others @ (self.others.T @ stack)
        squares, turns = np.linalg.eigh(stack.mT @ stack)
        kept = squares > 1e-10
        bases = stack @ (turns * (kept / np.sqrt(np.where(kept, squares, 1)))[:, None])
        flat = bases.mT.reshape(-1, len(products))
        sums = np.einsum("ij,ij->i", flat @ products, flat).reshape(len(stack), -1).sum(axis=1)
        return sums / np.where(kept.any(axis=1), kept.sum(axis=1), np.nan)


def plan_by_units(
    design: Design, term: Term, before: Sequence[Term], after: Sequence[Term]
) -> TestByUnits:
    """The test of what `term` adds to those `before`. Those `after` are taken off the residual."""
    units, n = design.units, len(design.rows)
    assert units is not None
    check_memory(24 * n * n, f"A test of {n:,} objects in units", "Use a sample of the units.")
    first = np.unique(units, return_index=True)[1]
    strata = None if design.strata is None else design.strata[first]
    if not _changing(term, units):
        return _between(units, strata, term, before, after)
    return _within(units, strata, term, before, after)


def _changing(term: Term, units: Ints) -> frozenset[object]:
    """The names of the parts that change within some unit."""
    return frozenset(part.name for part in term.parts if part.varies_within(units).any())


def _means(units: Ints) -> Floats:
    return (units == np.arange(units.max() + 1)[:, None]) / np.bincount(units)[:, None]


def _split(term: Term, groups: Ints, *columns: Floats) -> tuple[Floats, Floats]:
    """Bases for the term and for the rest, from the columns before it, its own and those after."""
    earlier = new_directions(columns[0], groups)
    own = new_directions(columns[1], groups, earlier)
    others = np.hstack([earlier, new_directions(columns[2], groups, earlier, own)])
    where = "within" if groups.any() else "between"
    if not own.shape[1]:
        raise InputError(f"{where.title()} the units, {term.label} follows from the other terms.")
    if groups.max() + 1 + own.shape[1] + others.shape[1] >= len(groups):
        raise InputError(
            f"The terms use up all the variation {where} the units, which leaves none to test "
            f"{term.label} against. Each treatment needs several units, and the column of units "
            "must not itself be a term."
        )
    return own, others


def _between(
    units: Ints, strata: Ints | None, term: Term, before: Sequence[Term], after: Sequence[Term]
) -> TestByUnits:
    """A term that is constant in each unit is tested on the units' centroids, weighted alike."""
    n, means = len(units), _means(units)
    # Units with gaps were seen at different times. The times' effects are measured within the
    # units and taken off, since a column for each time would soon use up all the units.
    times = columns_of(*(each for each in before if each.levels), n=n)
    changes = new_directions(times, units)
    summary = means - means @ times @ np.linalg.pinv(changes.T @ times) @ changes.T
    quantities = columns_of(*(each for each in before if not each.levels), n=n)
    later = columns_of(*(each for each in after if not _changing(each, units)), n=n)
    earlier, count = np.hstack([summary @ times, means @ quantities]), len(means)
    given = means @ columns_of(term, n=n)
    own, others = _split(term, np.zeros(count, np.int64), earlier, given, means @ later)
    return TestByUnits(term.label, "units", own, others, _shuffling(own, strata), summary)


def _shuffling(columns: Floats, strata: Ints | None) -> Rearranged:
    cells = _CELLS // columns.shape[1]
    return lambda count, seed: (
        columns[orders] for orders in random_orders(len(columns), count, seed, strata, cells)
    )


def _within(
    units: Ints, strata: Ints | None, term: Term, before: Sequence[Term], after: Sequence[Term]
) -> TestByUnits:
    """A term that changes within units is tested on the departures from their centroids."""
    n, count, changing = len(units), units.max() + 1, _changing(term, units)
    if changing == term.names:
        # Beside treatment × time, to reverse all units of one treatment would change nothing.
        after = [each for each in after if _changing(each, units) != changing]
    columns = (columns_of(*terms, n=n) for terms in (before, [term], after))
    own, others = _split(term, units, *columns)
    simpler = [each for each in before if _changing(each, units) == changing]

    if changing < term.names and any(each.names == changing for each in simpler):
        # Treatment × time: the units exchange treatments, and each keeps its course through time.
        means, nothing = _means(units), np.zeros(count, np.int64)

        def lasting(terms: Sequence[Term]) -> Floats:
            parts = ([part for part in each.parts if part.name not in changing] for each in terms)
            return means @ columns_of(*(crossed(each) for each in parts if each), n=n)

        given = new_directions(lasting([term]), nothing, new_directions(lasting(simpler), nothing))
        course = crossed([part for part in term.parts if part.name in changing])
        times = new_directions(columns_of(course, n=n), units)

        def exchanged(total: int, seed: int) -> Iterator[Floats]:
            cells = _CELLS * count // (times.size * given.shape[1])
            for orders in random_orders(count, total, seed, strata, cells):
                product = given[orders][:, units, :, None] * times[:, None]
                yield product.reshape(len(orders), n, -1)

        return TestByUnits(term.label, "units", own, others, exchanged)

    if (varying := int(term.varies_within(units).sum())) < 2:
        raise InputError(
            f"{term.label} changes within only one unit, so its effect cannot be told from that "
            "unit's own drift. If a unit's samples are independent, pass the units as strata."
        )

    # Time: without an effect, a unit's changes were as likely to go the opposite way. Unlike a
    # shuffle of its samples, this also holds where each unit drifts in a way of its own. Few units
    # have too few patterns of signs, so they get normal weights, which is a test by rotation.
    is_few = varying < _FEWEST_TO_REVERSE

    def weighted(total: int, seed: int) -> Iterator[Floats]:
        rng = np.random.default_rng(seed)
        for batch in row_chunks(total, own.size, _CELLS):
            shape = batch.stop - batch.start, count, 1
            weights = rng.normal(size=shape) if is_few else rng.choice([-1.0, 1.0], shape)
            yield weights[:, units] * own

    return TestByUnits(
        term.label, f"{'weights' if is_few else 'signs'} of units", own, others, weighted
    )
