"""Whether the map's structure beats chance: one test, and one verdict."""

from collections.abc import Iterator
from typing import Any

from ordinate._core.words import joined, plural
from ordinate._report.evidence import Evidence
from ordinate._report.resampling import LEAST_REPEATS
from ordinate._search.null import SEPARATION
from ordinate._search.stoploss import BADNESS
from ordinate.diagnostics import PermutationTest
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._shuffles import LEVEL


def chance(fit: Fit, evidence: Evidence) -> Iterator[str]:
    """A tuned map was picked for its structure, so only repeating the search is a fair test."""
    if fit.search is not None:
        # If that test was run, its result is shown beside the winning trial instead.
        if fit.search.null_ is None and fit.is_of_one_set:
            yield from of_search(fit.search)
    elif evidence.permutation is not None:
        yield from _of_fit(evidence.permutation, evidence.in_more_dimensions)


def _of_fit(test: PermutationTest, in_more: tuple[int, float] | None) -> Iterator[str]:
    if test.p_value <= LEVEL:
        yield f"The fit beats chance (p = {test.p_value:.2g})."
    elif in_more is not None:
        yield "The data beat chance, but their structure needs more axes than this map has."
        yield f"In {in_more[0]} dimensions p is {in_more[1]:.2g}, and here {test.p_value:.2g}."
    else:
        yield f"The fit is not clearly better than chance (p = {test.p_value:.2g})."
    shuffled = "each column" if test.shuffle == "columns" else "the dissimilarities"
    name, own, null = "stress", test.stress, test.null
    if test.strain is not None and test.null_strain is not None:
        name, own, null = "strain, which this model minimises,", test.strain, test.null_strain
    yield (
        f"With {shuffled} shuffled {len(null)} times, {name} was {null.min():.3f} to "
        f"{null.max():.3f}, against {own:.3f} for the real data."
    )


def of_search(search: Any) -> Iterator[str]:
    if search.null_ is None:
        yield "That was not tested."
        yield (
            "A search can find structure even in noise. --null 19, or n_null=19, repeats it on "
            "data that have none."
        )
        return
    asked = [name for name in search.null_.index if search.weights_.get(name)]
    p_values = search.null_["p_value"][[n for n in asked if n not in BADNESS] or asked]
    is_short = search.n_null < LEAST_REPEATS or search.interrupted_
    if is_short and (p_values > LEVEL).any():
        yield "The search was repeated too few times to tell whether the map beats chance."
        yield f"That takes {LEAST_REPEATS} repeats. So far, {_listed(p_values)}."
        return
    passed, failed = p_values[p_values <= LEVEL], p_values[p_values > LEVEL]
    if failed.empty:
        yield "The structure beats chance."
    elif passed.empty:
        yield "The structure does not beat chance: the search may have made it."
    else:
        yield (
            f"The map beats chance in {joined(passed.index)}, but not in "
            f"{joined(failed.index, 'or')}."
        )
    yield (
        f"It was compared with what the same search found in {plural(search.n_null, 'set')} of "
        f"data without structure: {_listed(p_values)}."
    )
    if SEPARATION in search.null_.index.difference(list(search.weights_)):
        p = search.null_.loc[SEPARATION, "p_value"]
        verdict = "more clustered" if p <= LEVEL else "no more clustered"
        yield f"It is {verdict} than the maps of one cloud of the same shape (p = {p:.2g})."


def _listed(p_values: Any) -> str:
    return joined(f"p = {p:.2g} for {name}" for name, p in p_values.items())
