"""The parameters and attributes that models share, described once for `help()`."""

import inspect
from typing import Any, TypeVar

C = TypeVar("C", bound=type[Any])

_PARAMETERS = """
n_components : int, default=2
    The number of dimensions.
metric : str or callable, default="{metric}"
    "auto" chooses by the input, and `metric_` says what: "mixed" for a raw table, "braycurtis" for
    abundances, "euclidean" for an array or numbers on one scale, "levenshtein" for names and
    "tfidf" for sentences. Or name one of these, or "precomputed", a metric of SciPy or scikit-
    learn, a string metric ("levenshtein", "damerau", "jaro", "jaro_winkler", "qgram"), one for
    ecology ("hellinger", "aitchison", "gower", "unifrac" and their kin), or a function of two
    objects.
metric_params : dict, optional
    Keyword arguments of the metric. For a raw table, `roles` and `importance` overrule what was
    chosen: `{"roles": {"zip": "group"}, "importance": {"age": 2}}`.
prepare : str or list, optional
    Steps of `ordinate.prepare` to take on the input in order, and to repeat on new objects. Each
    is a name or a name with settings: `["symmetrize", ("from_similarity", {"maximum": 7})]`.
n_jobs : int, optional
    The number of threads: by default, all cores. It never changes the result."""

_OF_ONE_SET = """
solver : {"exact", "sampled", "auto"}, optional
    Fit all pairs, or a sample of one or two hundred for each object, in time and memory that
    grow about linearly. "auto" samples large data. It is the default of `RankMDS`, and of the
    winner of a search across models. Others fit all pairs by default. `solver_` says which ran,
    and `stress_` is that of the pairs that it fitted.
restriction : {"sphere", "linear"}, optional
    Keep all objects equally far from the origin, by `sphere_radius_`. Or keep the map linear in the
    `variables` of `fit`, as `variables @ coefficients_ + intercept_`."""

_ITERATIVE_PARAMETERS = """
init : {"classical", "random"} or array of shape (n, n_components), default="classical"
    The first start. The map keeps the orientation of given coordinates.
n_init : int, default=1
    The number of starts. All after the first are random, and the lowest loss is kept.
max_iter : int, default=1000
    The most steps from one start.
tol : float, optional
    Stop once a step lowers the loss by less than this fraction of it. By default 1e-5 from 1,000
    objects up, and less for fewer, whose steps are cheap: down to 1e-7 at 100.
random_state : int, Generator or RandomState, optional
    Seeds the random starts, and the sample of pairs.
verbose : int, default=0
    Whether to print progress to standard error."""

_ATTRIBUTES = """

Attributes
----------
embedding_ : array of shape (n, n_components)
    The map. It is centred and on its principal axes, unless its axes or origin have a meaning,
    or it is turned like `init` or, where a seed has a say, like classical scaling.
stress_ : float
    Stress-1 of `embedding_`.
ids_ : array of shape (n,) or None
    The objects' labels, if they had any."""

_ITERATIVE_ATTRIBUTES = """
n_iter_ : int
converged_ : bool
stop_reason_ : {"tolerance", "precision", "schedule", "max_iter"}
    Why the descent ended: it had slowed to `tol`, no step lowered the loss, or it ran out.
n_same_map_ : int
    How many of the `n_init` starts ended at this map, after Procrustes alignment."""

_STRAIN_ATTRIBUTES = """
eigenvalues_ : array of shape (n_components,)
explained_variance_ratio_ : array of shape (n_components,)
    Each eigenvalue over the sum of all positive ones, as scikit-bio's `proportion_explained`.
additive_constant_ : float
    The constant c, or 0."""


def documented(model: C) -> C:
    """Complete a model's docstring, which ends with its own parameters."""
    taken = inspect.signature(model).parameters
    iterative = "max_iter" in taken
    restricted = iterative and "restriction" in taken
    parameters = _PARAMETERS.replace("{metric}", taken["metric"].default)
    parameters += restricted * _OF_ONE_SET + iterative * _ITERATIVE_PARAMETERS
    attributes = _ATTRIBUTES + (_ITERATIVE_ATTRIBUTES if iterative else _STRAIN_ATTRIBUTES)
    model.__doc__ = inspect.cleandoc(model.__doc__ or "") + parameters + attributes
    return model
