"""What a distance on the map means, which depends on the model."""

from collections.abc import Iterator

import numpy as np

from ordinate._core.words import joined, plural
from ordinate._fitting.strain import StrainModel
from ordinate._map.restricted import Restricted
from ordinate._models import (
    MDS,
    ClassicalMDS,
    CurvilinearMDS,
    IndividualMDS,
    Isomap,
    LocalMDS,
    RankMDS,
    Unfolding,
)
from ordinate._report.blocks import text
from ordinate._report.evidence import Evidence
from ordinate.diagnostics._fit import Fit


def is_plain(fit: Fit) -> bool:
    """Whether stress is the usual one: all pairs count alike, and nothing is raised to a power."""
    return (
        isinstance(fit.estimator, MDS | StrainModel | IndividualMDS | Unfolding)
        and fit.estimator.power == 1
    )


def is_about_neighbors(fit: Fit) -> bool:
    """Whether the model gives up long distances for the sake of short ones."""
    return isinstance(fit.estimator, LocalMDS | CurvilinearMDS | RankMDS)


def reading(fit: Fit, evidence: Evidence) -> Iterator[str]:
    if fit.n_items:
        yield "Each point is a person or an item."
        yield "The nearer an item is to a person, the more that person prefers it."
        yield "Two people, or two items, lie close only because their preferences are alike."
    else:
        yield "Each point is an object."
        yield "The map tries to put those that are alike close together."
        yield from () if fit.fitted is None else _distances(fit, evidence)
    if fit.fitted is not None and (restricted := _restriction(fit)):
        yield restricted
    elif getattr(fit.estimator, "axis_weights", False):
        yield "Each subject stretches the axes by weights of its own, so they must not be turned."
    elif isinstance(fit.estimator, ClassicalMDS) and fit.fitted and fit.rows is None:
        yield "Each axis accounts for the share of the variance that is written on it."
        if (axes := fit.map.layout.axes) and axes.remark():
            yield f"Those are shares of the positive eigenvalues. {axes.remark()}"
    else:
        yield "The axes mean nothing in themselves: turned or mirrored, it is the same map."
    if fit.is_sample:
        yield (
            f"The model was fitted on {len(fit.ids):,} objects, and the rest were placed among "
            "them. The figures at the top are estimates for all, and the diagnostics below are "
            "those of that sample."
        )


def _restriction(fit: Fit) -> str | None:
    kept = fit.fitted and fit.fitted.layout.detail
    if not isinstance(kept, Restricted):
        return None
    if kept.variables is not None:
        names = joined(text(name, 60) for name in kept.variables.columns[:10])
        return f"The positions were made to follow from {names}, so their pattern is no finding."
    if kept.fixed is not None:
        return f"{plural(int(np.isfinite(kept.fixed[:, 0]).sum()), 'object')} kept given positions."
    return "All objects were held equally far from the centre, so the ring is no finding."


def _distances(fit: Fit, evidence: Evidence) -> Iterator[str]:
    model = fit.model
    power, own_power = getattr(model, "power", 1), getattr(model, "distance_power", 1)
    if isinstance(model, Isomap):
        yield "A distance stands for the length of the path from neighbour to neighbour."
    if isinstance(model, RankMDS):
        yield (
            "This model keeps ranks, so read who is near whom. Do not read the size of a cluster "
            "or the width of a gap: dense and sparse regions are drawn alike."
        )
        yield from _far_order(evidence)
    elif is_about_neighbors(fit):
        yield "Read short distances, for which this model gives up the long ones."
        yield from _far_order(evidence)
    elif getattr(model, "level", "ratio") != "ratio" or getattr(model, "additive_constant", None):
        yield "Read the order of the distances: twice as far does not mean twice as different."
    elif (exponent := power / own_power if own_power else power) != 1:
        effect = "exaggerates" if exponent > 1 else "plays down"
        yield (
            f"Distances follow the dissimilarities raised to the power {exponent:.3g}, which "
            f"{effect} the gaps. Read their order, and not their ratios."
        )
    elif not isinstance(model, Isomap):
        yield "As far as it fits, twice as far means twice as different."


def _far_order(evidence: Evidence) -> Iterator[str]:
    if evidence.agreement is None or np.isnan(order := evidence.agreement.far_order):
        return
    how = "well" if order >= 0.9 else "roughly" if order >= 0.6 else "poorly"
    yield (
        f"Leaving out the nearest tenth of the pairs, the map keeps the order of distances {how} "
        f"(rank correlation {order:.2f}, where 1 is perfect).".replace("-", "−")
    )
