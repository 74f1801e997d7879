"""A fit in a few words."""

import numpy as np

from ordinate._models import RankMDS
from ordinate.diagnostics._fit import Fit

_NAMES = {
    "BoxCoxMDS": "Box-Cox MDS",
    "ClassicalMDS": "Classical MDS",
    "CurvilinearMDS": "Curvilinear MDS",
    "ElasticScaling": "Elastic scaling",
    "IndividualMDS": "Individual differences scaling",
    "LocalMDS": "Local MDS",
    "PowerStress": "Power stress MDS",
    "RankMDS": "Rank-based MDS",
    "Sammon": "Sammon mapping",
}


def stress_text(stress: float) -> str:
    """Three decimals, unless they would round a small stress to 0."""
    return f"{stress:.1g}" if 1e-7 <= stress < 0.001 else f"{stress:.3f}"


def model_name(fit: Fit) -> str:
    name, restriction = _family(fit), getattr(fit.estimator, "restriction", None)
    if restriction == "linear":
        is_rda = name == _NAMES["ClassicalMDS"]
        return "Distance-based redundancy analysis" if is_rda else f"{name} (linear in variables)"
    return f"{name} (on a sphere)" if restriction == "sphere" else name


def _family(fit: Fit) -> str:
    level = getattr(fit.estimator, "level", None)
    name = type(fit.estimator).__name__
    if name == "MDS" and level:
        return "Non-metric MDS" if level == "ordinal" else f"{level.capitalize()} MDS"
    return _NAMES.get(name, name)


def counted(fit: Fit) -> str:
    n, m = len(fit.mapper.embedding_), fit.n_items
    return f"{n - m:,} people and {m:,} items" if m else f"{n:,} objects"


def figure_title(fit: Fit) -> str:
    stress = fit.mapper.stress_
    title = f"{model_name(fit)}{'' if fit.search is None else ', tuned'}: {counted(fit)}"
    is_telling = not (np.isnan(stress) or isinstance(fit.estimator, RankMDS))
    return title if not is_telling else f"{title}, stress {stress_text(stress)}"
