"""The plan for large input: all pairs, a sample of the pairs, or landmarks.

The sizes that choose among them are all here. A model samples its pairs if its `solver`
allows, a search tunes on a subset, and `fit_map` turns to landmarks for a model that would take all
pairs. If memory is short, an estimator refuses (`_pairs/training.py`), and `fit_map` then uses
landmarks too.
"""

from collections.abc import Sequence

from sklearn.base import clone

from ordinate._fitting.model import Model, sampling_for

# The most objects of which all pairs are fitted unasked. Ranks and searches cost more for each.
MOST_EXACT, MOST_EXACT_BY_RANKS, MOST_EXACT_IN_A_SEARCH = 10_000, 3000, 5000
MOST_IN_TRIALS, SUBSET = 2000, 1500
# On large data, the default search asks only whether another map is far better than its default.
BRIEF_SUBSET = 600


def samples_pairs(solver: str | None, n: int, most_exact: int, can_sample: bool) -> bool:
    return solver == "sampled" or (solver == "auto" and can_sample and n > most_exact)


def subset_size(model: Model, n: int, *, across: bool, is_brief: bool) -> int | None:
    """How many objects a search tunes on, or None for all, as with one model of all pairs."""
    if n > MOST_IN_TRIALS and (across or sampling_for(model, n)):
        return BRIEF_SUBSET if is_brief else SUBSET
    return None


def for_all_objects(model: Model) -> Model:
    """The winner on a subset. Unless its solver is set, it may sample the pairs of all objects."""
    return _with_solver(model, "auto", instead_of=[None])


def with_all_pairs(model: Model) -> Model:
    """A model that never samples, unless it was told to."""
    return _with_solver(model, "exact", instead_of=[None, "auto"])


def most_without_landmarks(models: Sequence[Model], *, search: bool, across: bool) -> int | None:
    """Above so many objects, landmarks are used. None if the models take any number."""
    if all(_takes_any_number(model, across) for model in models):
        return None
    return MOST_EXACT_IN_A_SEARCH if search else MOST_EXACT


def _takes_any_number(model: Model, across: bool) -> bool:
    """Whether it will sample its pairs when they are many, or was told to take them all."""
    if not hasattr(model, "solver"):
        return False
    return across or model.solver == "exact" or sampling_for(model, MOST_EXACT + 1) is not None


def _with_solver(model: Model, solver: str, instead_of: Sequence[str | None]) -> Model:
    is_open = getattr(model, "solver", "") in instead_of
    return clone(model).set_params(**{"solver": solver} if is_open else {})
