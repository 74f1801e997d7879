"""From the flags that describe a model to a fitted map."""

from typing import TYPE_CHECKING, Any

from ordinate import _models
from ordinate._cli.catalogue import PRESETS
from ordinate._cli.console import Console
from ordinate._cli.inputs import Given
from ordinate._cli.options import LandmarkOptions, ModelOptions
from ordinate._cli.values import parse_settings
from ordinate._core.checks import check_choice, check_number
from ordinate._core.errors import InputError
from ordinate._fitting.iterative import SOLVERS
from ordinate._fitting.model import Model, check_params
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
    given: Given,
    options: ModelOptions,
    large: LandmarkOptions,
    speaker: Console,
) -> Mapper:
    """The library's `fit_map`, with the flags for large data as its arguments."""
    from ordinate import _scaling

    if large.exact and large.given():
        raise InputError(
            "--exact cannot go with --landmarks, --reference, --method or --selection."
        )
    inner: Any = getattr(estimator, "estimator", estimator)
    has_solver = all(hasattr(m, "solver") for m in (inner if isinstance(inner, list) else [inner]))
    # For a model without that parameter, --solver exact can only mean "no landmarks".
    means_exact = options.solver == "exact" and not (has_solver or large.given())
    with speaker.progress():
        return _scaling.fit_map(
            estimator,
            given.dataset,
            weights=given.weights,
            **given.constraints,
            exact=large.exact or means_exact,
            landmarks=large.given() or None,
            random_state=options.seed,
            notify=speaker.note,
        )
