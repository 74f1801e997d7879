"""The fit in plain words. Each answer opens with its verdict, and then gives the evidence."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ordinate._core.words import joined, percent, plural
from ordinate._fitting.strain import StrainModel
from ordinate._map.defects import PAIRS_PER_COORDINATE
from ordinate._report.blocks import text
from ordinate._report.chance import chance
from ordinate._report.evidence import Evidence
from ordinate._report.reading import is_about_neighbors, is_plain, reading
from ordinate.diagnostics._fit import Fit
from ordinate.plot._titles import stress_text

# Clarke (1993), Non-parametric multivariate analyses of changes in community structure.
_PICTURES = (
    (0.05, "An excellent picture."),
    (0.1, "A good picture."),
    (0.2, "A usable picture, whose details may mislead."),
    (np.inf, "A rough picture, of which only the broad pattern should be read."),
)
# By the share of neighbours kept, on a scale where a random map has 0 and a perfect one 1.
_NEIGHBORS = (
    (0.85, "Yes."),
    (0.5, "Mostly."),
    (0.2, "Only some."),
    (-np.inf, "Seldom: read regions of the map, and not single neighbours."),
)
_MANY_OBJECTS = 100
_STANDS_OUT = 3  # An object's error, as a multiple of the mean.
_HELPS, _HELPS_A_LITTLE = 0.8, 0.95  # The share of the stress that one more axis leaves.


class Finding(NamedTuple):
    question: str
    verdict: str
    reasons: str


def findings(fit: Fit, evidence: Evidence) -> list[Finding]:
    answers = {
        "How do I read it?": reading(fit, evidence),
        "How well does it fit?": _fit(fit, evidence),
        "Are neighbours really alike?": _neighbors(evidence),
        "Is any object out of place?": _objects(fit, evidence),
        "Would another dimension help?": _dimensions(fit, evidence),
        "Could it be chance?": chance(fit, evidence),
        "Would it come out the same again?": _stability(fit, evidence),
    }
    listed = {question: list(sentences) for question, sentences in answers.items()}
    return [Finding(asked, said[0], " ".join(said[1:])) for asked, said in listed.items() if said]


def _fit(fit: Fit, evidence: Evidence) -> Iterator[str]:
    if evidence.shepard is None:
        return
    stress = fit.mapper.stress_
    if evidence.defects:
        yield "Do not rely on this map."
        yield f"Its stress of {stress_text(stress)} does not show the fault that is named above."
        return
    if _is_too_free(fit, evidence, fit.map.coordinates.shape[1]):
        yield _too_few(fit)
        few = "so few" if fit.n_items else plural(len(fit.ids), "object")
        yield (
            f"Stress is {stress_text(stress)}, but with {few} this "
            "level gives random data a low stress too."
        )
        return
    judged = stress if is_plain(fit) else evidence.order_stress
    if is_about_neighbors(fit) and judged >= _PICTURES[2][0]:
        yield "Judge it by its neighbours: of long distances it is only a rough picture."
    elif np.isnan(judged):
        yield "That cannot be told without the data."
    else:
        yield next(words for limit, words in _PICTURES if judged < limit)
    yield from _stress(fit, judged)
    if len(fit.names) > _MANY_OBJECTS and judged >= _PICTURES[1][0]:
        yield "It is harsh on a map of so many objects."


def _stress(fit: Fit, judged: float) -> Iterator[str]:
    stress = fit.mapper.stress_
    if is_plain(fit) and not np.isnan(stress):
        yield f"Stress is {stress_text(stress)}: distances miss their ideal by {percent(stress)}."
    elif not np.isnan(stress):
        yield f"Stress is {stress_text(stress)}, on a scale that is this model's own."
    if np.isnan(judged):
        return
    if not is_plain(fit):
        yield (
            "On a scale that all models share, distances stray from the order of the "
            f"dissimilarities by {percent(judged)}."
        )
    yield "The usual rule calls under 5% excellent, under 10% good and under 20% usable."


def _too_few(fit: Fit) -> str:
    return f"There are too few {'values for each person' if fit.n_items else 'objects'} to tell."


def _is_too_free(fit: Fit, evidence: Evidence, axes: int) -> bool:
    """Whether there are so few pairs that a flexible level, such as ordinal, fits any data."""
    n, diagram = len(fit.ids), evidence.shepard
    if diagram is None or diagram.sampled or getattr(fit.model, "level", "ratio") == "ratio":
        return False
    is_few = len(diagram.pairs) < PAIRS_PER_COORDINATE * (n * axes - axes * (axes + 1) // 2)
    return is_few and not (diagram.metric_r2 > 0.9999 and n > axes + 2)


def _neighbors(evidence: Evidence) -> Iterator[str]:
    if (found := evidence.agreement) is None or found.by_chance > 0.9 or evidence.defects:
        return
    gain = (found.kept - found.by_chance) / (1 - found.by_chance)
    yield next(words for least, words in _NEIGHBORS if gain >= least)
    kept, count = percent(found.kept), found.n_neighbors
    if count == 1:
        yield f"For {kept} of the objects, the nearest in the map is the nearest in the data."
    else:
        yield (
            f"Of an object's {count} nearest in the map, {kept} are among its {count} nearest in "
            "the data."
        )
    yield f"A random map would have {percent(found.by_chance)}."


def _objects(fit: Fit, evidence: Evidence) -> Iterator[str]:
    if evidence.objects is None or not evidence.objects["share"].any():
        return
    relative = evidence.objects["relative"]
    worst = relative[relative >= _STANDS_OUT].sort_values(ascending=False)
    among = "" if fit.rows is None else f" among the {len(relative):,} that were fitted exactly"
    if not len(worst):
        if not evidence.defects:  # An outlier can be fitted perfectly, at the others' cost.
            yield f"None stands out{among}."
            yield f"The worst has {relative.max():.1f} times the average error."
        return
    names = [f"“{text(name, 60)}”" for name in worst.index[:3]]
    names += [f"{len(worst) - 3:,} more"] * (len(worst) > 3)
    yield f"Yes, {len(worst):,}{among}."
    yield (
        f"{joined(names)} {'has' if len(worst) == 1 else 'have'} at least {_STANDS_OUT} times the "
        f"average error, and {percent(worst.sum() / len(relative))} of it all."
    )


def _dimensions(fit: Fit, evidence: Evidence) -> Iterator[str]:
    k, table = fit.mapper.embedding_.shape[1], evidence.dimensions
    if table is None or k + 1 not in table.index or evidence.defects:
        return
    now, then = table["stress"].loc[[k, k + 1]]
    if _is_too_free(fit, evidence, k + 1):
        yield _too_few(fit)
    elif now < 0.01 or (evidence.order_stress < _PICTURES[0][0] and now < 2 * _PICTURES[0][0]):
        yield "Hardly: the fit is close already."
    elif then <= _HELPS * now:
        yield "Yes, it would help."
    else:
        yield "A little." if then <= _HELPS_A_LITTLE * now else "No."
    is_sample = evidence.n_for_dimensions < len(fit.names)
    start = f"On {evidence.n_for_dimensions:,} random objects, one" if is_sample else "One"
    if stress_text(now) == stress_text(then):
        yield f"{start} more would leave stress at {stress_text(now)}."
    else:
        yield f"{start} more would take stress from {stress_text(now)} to {stress_text(then)}."
    if isinstance(fit.model, StrainModel):
        shares = map(percent, table["share"].loc[[k, k + 1]])
        yield "The axes' share of the variance would go from {} to {}.".format(*shares)


def _stability(fit: Fit, evidence: Evidence) -> Iterator[str]:
    if evidence.defects:
        return
    starts = getattr(fit.estimator, "n_init", 1) if hasattr(fit.estimator, "n_same_map_") else 1
    is_lone = starts > 1 and fit.estimator.n_same_map_ == 1
    if evidence.jackknife is not None:
        error = evidence.jackknife.objects["relative_error"].median()
        if error >= 0.5:
            yield "No: the arrangement depends on which objects are in it."
        else:
            yield "Roughly." if error >= 0.15 or is_lone else "Yes."
        yield (
            "By the jackknife, which leaves objects out in turn, a typical position is uncertain "
            f"by {percent(error) if error >= 0.01 else 'under 1%'} of the map's radius."
        )
    elif starts > 1:
        yield "Other starts may find a better map." if is_lone else "From other starts, yes."
    if starts > 1:
        yield f"{fit.estimator.n_same_map_} of {starts} starts ended at this map."
