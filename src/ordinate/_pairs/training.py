"""From an estimator's input to what it fits."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ordinate._core.errors import InputError
from ordinate._core.memory import MOST_TO_FACTORISE, TooManyObjectsError, check_memory
from ordinate._inputs.objects import Objects
from ordinate._metrics.input import Input
from ordinate._metrics.metric import SINGLE_PRECISION_ABOVE, Metric
from ordinate._pairs.entries import listed_pairs
from ordinate._pairs.isolation import usual_isolation
from ordinate._pairs.pairs import Pairs, Sampling, make_pairs
from ordinate._pairs.reference import Reference, prepared
from ordinate._pairs.sampling import MOST_TO_THIN, partner_count, sampled_pairs, thinned
from ordinate._pairs.weights import read_weights

_COPIES_TO_FACTORISE = 6
# Up to here the whole triangle takes a few megabytes, and gives a better start than a list.
_MOST_TO_COMPLETE = 1000


class Training(NamedTuple):
    """The objects of a fit and their dissimilarities. Any number of fits can share them."""

    reference: Reference
    pairs: Pairs


def read_training(
    given: Input,
    weights: Any,
    *,
    n_components: int,
    copies: int,
    n_jobs: int | None,
    sampling: Callable[[int], Sampling | None] | None = None,
) -> Training:
    """Measure and check the pairs, if there is memory for `copies` arrays of them.

    `sampling` says how to sample the pairs of n objects, if at all. A caller that gives it must
    expect `ListedPairs`, which a large sparse matrix becomes too.
    """
    metric, objects, n = given.metric, given.objects, given.n
    check_count(n, n_components)
    plan = sampling and sampling(n)
    if not metric.is_list(objects):
        _check_room(metric, n, weights is not None, plan, copies)
    preparation, objects = prepared(objects, metric, given.steps)
    metric = metric.learn(objects)
    pairs = measure(metric, objects, weights, plan, n_components, n_jobs)
    if pairs.n_missing and weights is None:  # Gaps need weights. Two of the arrays exist already.
        _check_room(metric, n, True, None, copies - 2)
    if sampling is None:
        pairs = pairs.whole("This", copies)
    usual = usual_isolation(pairs) if metric.kind == "dissimilarity" else None
    reference = Reference(metric, metric.keep(objects), preparation, given.encoder, usual)
    return Training(reference, pairs)


def measure(
    metric: Metric,
    objects: Objects,
    weights: Any,
    sampling: Sampling | None,
    n_components: int,
    n_jobs: int | None,
) -> Pairs:
    """The pairs of prepared objects: all, those that a sparse matrix stores, or a sample."""
    n = metric.count(objects)
    if metric.is_list(objects):
        pairs = listed_pairs(objects, weights)
        return pairs if n > _MOST_TO_COMPLETE else pairs.whole("This")
    if sampling is not None and _needs_search(metric, n, weights is not None):
        metric.check(objects)
        return sampled_pairs(metric, objects, sampling, n_components, n_jobs)
    weights = read_weights(weights, n, objects.ids)
    ignored = None if weights is None else weights == 0
    may_be_cut = metric.kind == "dissimilarity" and (ignored is None or not ignored.any())
    values, unit = metric.condensed(objects, ignored, n_jobs)
    whole = make_pairs(values, unit, weights, objects.ids, may_be_cut=may_be_cut)
    return whole if sampling is None or whole.are_nearest else thinned(whole, sampling, n_jobs)


def _needs_search(metric: Metric, n: int, has_weights: bool) -> bool:
    """Whether to find a sample's pairs by an index, and not by measuring all and thinning them.

    An index saves nothing if the user has given a whole matrix, of dissimilarities or of weights.
    """
    return n > MOST_TO_THIN and metric.kind != "dissimilarity" and not has_weights


def exact_bytes(n: int, copies: int, is_weighted: bool) -> int:
    """The most that a fit takes, as measured by benchmarks/memory.py."""
    copies += 3 + copies // 3 if is_weighted else 0
    if copies > 2 and n <= MOST_TO_FACTORISE:  # Only the plainest fits need no Laplacian.
        copies += _COPIES_TO_FACTORISE
    return n * (n - 1) // 2 * copies * (4 if n > SINGLE_PRECISION_ABOVE else 8)


def _check_room(
    metric: Metric, n: int, has_weights: bool, sampling: Sampling | None, copies: int
) -> None:
    landmarks = "the model in LandmarkMDS, which fits a sample and places the rest."
    whole = n * (n - 1) // 2 * (4 if n > SINGLE_PRECISION_ABOVE else 8)
    if sampling is None:
        size, what = exact_bytes(n, copies, has_weights), "An exact fit"
        advice = f"Use solver='sampled' if the model has it, or wrap {landmarks}"
    else:
        size = 4 * n * partner_count(n, sampling) * (min(copies, 6) + 1)
        size += 0 if _needs_search(metric, n, has_weights) else whole * (1 + 2 * has_weights)
        what, advice = "A sampled fit", f"Wrap {landmarks}"
    check_memory(size, f"{what} of {n:,} objects", advice, TooManyObjectsError)


def check_count(n: int, n_components: int) -> None:
    if n <= n_components:
        raise InputError(
            f"A map in {n_components} dimensions needs at least {n_components + 1} objects, but "
            f"the input has {n} sample{'' if n == 1 else 's'}. Lower n_components (--dim), or add "
            "objects."
        )
