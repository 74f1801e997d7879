"""The models of a search across models: their names, what they must share, and their spaces."""

from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.base import clone

from ordinate._core.errors import InputError, listing
from ordinate._fitting.model import Model, check_params, maps_one_set, space_for
from ordinate._models import MDS, RankMDS
from ordinate._optimize import Space
from ordinate._pairs.pairs import Pairs

MODEL = "model"  # The parameter of a trial that names its family.
PLAIN = "MDS"
# Maps can be compared only if they are of the same dissimilarities, in the same dimensions.
SHARED = ("n_components", "metric", "metric_params", "prepare")
_UNNAMED = (*SHARED, "n_jobs", "random_state", "solver", "verbose")

Families = dict[str, Model]


def is_across(estimator: Any) -> bool:
    return estimator is None or isinstance(estimator, list | tuple)


def with_shared(estimator: Any, shared: Mapping[str, Any]) -> Any:
    """What `STOPS` was given, with those of its own `SHARED` parameters that are set."""
    given = {name: value for name, value in shared.items() if value is not None}
    if is_across(estimator):
        return [_with(each, given) for each in ([RankMDS()] if estimator is None else estimator)]
    return _with(estimator, given)


def _with(estimator: Any, given: Mapping[str, Any]) -> Any:
    if not given or isinstance(estimator, type) or not hasattr(estimator, "get_params"):
        return estimator
    if unknown := given.keys() - estimator.get_params().keys():
        raise InputError(
            f"STOPS cannot pass {listing(sorted(unknown))} on to {type(estimator).__name__}, "
            "which has no such parameter."
        )
    return clone(estimator).set_params(**given)


def read_families(models: Sequence[Any]) -> Families:
    """Each model by its name. Plain MDS comes first, whether or not it was given."""
    if not models:
        raise InputError("The list of estimators is empty. Leave it out for the default search.")
    for model in models:
        if not isinstance(model, Model):
            raise InputError(
                f"A search across models takes ordinate's own, such as RankMDS(), not {model!r}. "
                "Tune any other estimator in a search of its own."
            )
        if not maps_one_set(model) or getattr(model, "restriction", None):
            raise InputError(f"{model!r} cannot be compared with plain MDS. Tune it on its own.")
        check_params(model)
    shared = {name: getattr(models[0], name) for name in SHARED}
    for name, value in shared.items():
        if any(not _is_same(getattr(model, name), value) for model in models):
            raise InputError(
                f"The models differ in {name}, so their maps cannot be compared. Give it once for "
                f"all, as in STOPS(models, {name}=...)."
            )
    solvers = {getattr(model, "solver", "exact") for model in models}
    if "sampled" in solvers and len(solvers) > 1:
        raise InputError("The trials share their pairs, so all models or none must be sampled.")
    names = [family_name(model) for model in models]
    if repeated := [name for at, name in enumerate(names) if name in names[:at]]:
        raise InputError(f"The model {repeated[0]} is given twice.")
    given = {model.solver for model in models if hasattr(model, "solver")}
    solver = given.pop() if given in ({"exact"}, {"sampled"}) else None
    plain = MDS(**shared, solver=solver, n_jobs=models[0].n_jobs)
    return {PLAIN: plain} | dict(zip(names, models, strict=True))


def family_name(model: Model) -> str:
    """The class, with the parameters that set this model apart: `MDS(level='ordinal')`."""
    defaults = type(model)().get_params()
    changed = [
        f"{name}={value!r}" if isinstance(value, str | int | float) else f"{name}=..."
        for name, value in model.get_params().items()
        if name not in _UNNAMED and not _is_same(value, defaults[name])
    ]
    return type(model).__name__ + (f"({', '.join(changed)})" if changed else "")


def read_spaces(models: Sequence[Model], given: Any, pairs: Pairs) -> dict[str, dict[str, Any]]:
    """The ranges of each family, which are empty for one that is fitted only as it is."""
    if isinstance(given, Mapping):
        Space(given)
        known = {name for model in models for name in model.get_params()}
        if unknown := [name for name in given if name not in known]:
            raise InputError(f"None of the models has a parameter {listing(unknown)}.")
        given = [{k: v for k, v in given.items() if k in model.get_params()} for model in models]
    given = [None] * len(models) if given is None else given
    is_list = isinstance(given, list | tuple) and all(isinstance(s, Mapping | None) for s in given)
    if not is_list or len(given) != len(models):
        raise InputError(
            f"space must be a dict of ranges, or a list with one for each of the {len(models)} "
            f"models, not {given!r}."
        )
    spaces: dict[str, dict[str, Any]] = {PLAIN: {}}
    for model, space in zip(models, given, strict=True):
        spaces[family_name(model)] = dict(space_for(model, pairs) if space is None else space)
    if fixed := [name for name in SHARED if any(name in space for space in spaces.values())]:
        raise InputError(f"A search across models cannot vary {listing(fixed)}. Tune one model.")
    return spaces


def joint_space(spaces: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """The names of the families, and for each parameter a range that holds every family's."""
    joint: dict[str, Any] = {MODEL: list(spaces)}
    for space in spaces.values():
        for name, entry in space.items():
            old = joint.setdefault(name, entry)
            if isinstance(old, tuple) and isinstance(entry, tuple):
                joint[name] = (min(old[0], entry[0]), max(old[1], entry[1]), *old[2:])
    return joint


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, int | float) and isinstance(second, int | float):
        return first == second
    return first is second or repr(first) == repr(second)
