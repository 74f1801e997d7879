"""From the flags that describe a model to a fitted map."""

from typing import TYPE_CHECKING, Any

from scipy import sparse

from ordinate import _models
from ordinate._cli.catalogue import PRESETS
from ordinate._cli.console import Console
from ordinate._cli.inputs import Input
from ordinate._cli.options import LandmarkOptions, ModelOptions
from ordinate._cli.values import parse_settings
from ordinate._core.checks import check_choice, check_number
from ordinate._core.errors import InputError
from ordinate._core.memory import TooManyObjectsError
from ordinate._fitting.iterative import SOLVERS
from ordinate._fitting.model import Model, check_params, maps_one_set, sampling_for
from ordinate._map.mapper import Mapper

if TYPE_CHECKING:
    from ordinate._search import STOPS

_OWN_FLAGS = {
    "metric": "--metric",
    "metric_params": "--metric-param",
    "prepare": "--sqrt, --standardize and the like",
}


def make_model(name: str, options: ModelOptions) -> Model:
    """The model, checked, and with every parameter but its metric."""
    check_choice("--model", name, PRESETS)
    check_number("--dim", options.dim, at_least=1, whole=True)
    check_number("--seed", options.seed, at_least=0, whole=True)
    preset = PRESETS[name]
    model = getattr(_models, preset.model)(options.dim, n_jobs=options.jobs, **preset.params)
    known = [each for each in model.get_params() if each not in _OWN_FLAGS]
    if "random_state" in known:
        model.set_params(random_state=options.seed)
    settings = parse_model_settings(name, options)
    if options.solver is not None:
        check_choice("--solver", options.solver, SOLVERS)
        if "solver" in known:
            settings["solver"] = options.solver
        elif options.solver == "sampled":
            raise InputError(f"The {name} model needs all pairs. For large data, use --landmarks.")
    if restriction := options.restriction or (options.variables and "linear"):
        if "restriction" not in known:
            raise InputError(f"The {name} model takes no restriction.")
        settings["restriction"] = restriction
    if options.init is not None and "init" not in known:
        raise InputError(f"The {name} model needs no start, and takes no --init.")
    if restriction == "linear" and options.variables is None:
        raise InputError("A linear restriction needs --variables FILE.")
    for unknown in settings.keys() - known:
        others = (
            f"Use {_OWN_FLAGS[unknown]}" if unknown in _OWN_FLAGS else f"It has {', '.join(known)}"
        )
        raise InputError(f"--set cannot give the {name} model a parameter {unknown!r}. {others}.")
    check_params(model.set_params(**settings))
    return model


def parse_model_settings(name: str, options: ModelOptions) -> dict[str, Any]:
    settings = parse_settings("--set", options.settings)
    if name == "rstress" and "r" in settings:
        check_number("r", settings["r"], at_least=0)
        settings["distance_power"] = 2 * settings.pop("r")
    return settings


def fit_map(
    estimator: "Model | STOPS",
    given: Input,
    options: ModelOptions,
    large: LandmarkOptions,
    exact_up_to: int,
    speaker: Console,
) -> Mapper:
    """Fit all objects exactly, or by landmarks where that is asked for or there are too many."""
    n, settings = len(given.dataset.ids), large.given()
    if large.exact and settings:
        raise InputError(
            "--exact cannot go with --landmarks, --reference, --method or --selection."
        )
    if settings and given.constraints:
        raise InputError("--variables and --fixed cannot go with landmarks.")
    if large.exact and options.solver is None:
        _never_sample(estimator)
    with speaker.progress():
        if settings:
            reason = "As asked"
        elif n > exact_up_to and not (large.exact or _takes_any_size(estimator, given, options)):
            reason = f"With over {exact_up_to:,} objects and no --exact"
        else:
            try:
                return estimator.fit(given.dataset, weights=given.weights, **given.constraints)
            except TooManyObjectsError:
                if large.exact or _is_direct(estimator, given):
                    raise
                reason = "For lack of memory"

        from ordinate._scaling import LandmarkMDS

        mapper = LandmarkMDS(estimator, **settings, n_jobs=options.jobs, random_state=options.seed)
        sample = min(n, mapper.n_reference)
        speaker.note(
            f"{reason}, {sample:,} objects are fitted exactly and the rest are placed from "
            f"{min(sample, mapper.n_landmarks):,} landmarks ({mapper.method})."
        )
        return mapper.fit(given.dataset, weights=given.weights)


def _models_in(estimator: "Model | STOPS") -> list[Model]:
    inner: Any = getattr(estimator, "estimator", estimator)
    return inner if isinstance(inner, list) else [inner]


def _never_sample(estimator: "Model | STOPS") -> None:
    for model in _models_in(estimator):
        if getattr(model, "solver", "") in (None, "auto"):
            model.set_params(solver="exact")


def _is_direct(estimator: "Model | STOPS", given: Input) -> bool:
    """Whether landmarks cannot serve."""
    is_list = given.dataset.kind != "features" and sparse.issparse(given.dataset.data)
    return is_list or bool(given.constraints) or not maps_one_set(_models_in(estimator)[0])


def _takes_any_size(estimator: "Model | STOPS", given: Input, options: ModelOptions) -> bool:
    """Whether there is no call for landmarks: the pairs are listed, sampled or asked for."""
    models, n = _models_in(estimator), len(given.dataset.ids)
    if _is_direct(estimator, given) or options.solver is not None:
        return True
    if isinstance(getattr(estimator, "estimator", None), list):
        return all(hasattr(model, "solver") for model in models)
    return sampling_for(models[0], n) is not None
