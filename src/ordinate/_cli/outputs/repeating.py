"""A run again, for its report: in Python, and as the command that refits one of its trials."""

import shlex
from dataclasses import replace
from functools import partial

from ordinate._cli.catalogue import PRESETS
from ordinate._cli.groups import flags
from ordinate._cli.inputs import Given
from ordinate._cli.mapping import make_model
from ordinate._cli.options import Invocation, LandmarkOptions
from ordinate._fitting.model import Model
from ordinate._map.mapper import Mapper
from ordinate._models.unfolding import Unfolding
from ordinate._report.source import Origin, Script
from ordinate._scaling import LandmarkMDS


def origin(fitted: Mapper, given: Given, asked: Invocation, words: list[str]) -> Origin:
    """`words` are those of the command line."""
    script = Script()
    if given.dataset.subjects is None:
        script.assign("data", "ordinate.io.read", given.sources[0], **given.reading)
    else:
        script.assign("data", "ordinate.io.read_subjects", given.sources, **given.reading)
    arguments = "data"
    coded = f", encoding={asked.file.encoding!r}" if asked.file.encoding else ""
    if path := asked.fitting.weights:
        script.statements.append(f"weights = ordinate.io.read_weights({path!r}, data.ids{coded})")
        arguments += ", weights=weights"
    if path := asked.fitting.variables:
        script.statements.append(
            f"variables, _ = ordinate.io.read_metadata({path!r}, data.ids{coded})"
        )
    if path := asked.fitting.fixed:
        values = "data" if hasattr(given.constraints["fixed"], "index") else "data.to_numpy()"
        key = getattr(getattr(given.constraints["fixed"], "index", None), "name", None)
        table = f"ordinate.io.read({path!r}, kind='features'{f', id={key!r}' * bool(key)}{coded})"
        script.statements.append(f"fixed = {table}.{values}")
    if path := asked.fitting.init:
        ids = "[*data.ids, *data.data]" if isinstance(fitted, Unfolding) else "data.ids"
        script.statements.append(f"init = ordinate.io.read_start({path!r}, {ids}{coded})")
        script.defined.add("init")
    arguments += "".join(f", {name}={name}" for name in given.constraints)

    # `fit` turns to landmarks at another size than `tune` does.
    if isinstance(fitted, LandmarkMDS):
        asked = replace(asked, large=replace(asked.large, reference=fitted.n_reference))
    else:
        asked = replace(asked, large=LandmarkOptions(exact=asked.large.exact))
    command = shlex.join(["ordinate", *words])
    return Origin(script, arguments, command, partial(_refit, given, asked))


def _refit(given: Given, asked: Invocation, model: Model, output: str) -> str:
    """Empty if the command line cannot say how this model measures the objects."""
    params, data, name = model.get_params(), asked.data, _preset(model)
    if model.metric != given.metric:
        data = replace(data, metric=str(model.metric))
    if any(params[key] != value for key, value in given.measuring.items() if key != "metric"):
        return ""
    fitting = replace(asked.fitting, dim=model.n_components, settings=None, solver=None, jobs=None)
    usual = make_model(name, fitting).get_params() | {"n_jobs": model.n_jobs}
    settings = [
        f"{key}={value}"
        for key, value in params.items()
        if key not in (*given.measuring, *["init"] * bool(fitting.init))
        and repr(value) != repr(usual[key])
    ]
    color = [] if asked.outputs.color is None else ["--color", asked.outputs.color]
    for column in asked.named_columns().keys() - {asked.outputs.color}:
        color += ["--ignore", column] * (column in given.dataset.metadata)
    source = f"./{asked.source}" if asked.source.startswith("-") and asked.source != "-" else None
    words = [
        "ordinate",
        "fit",
        source or asked.source,
        *asked.more,
        *flags(replace(asked.file, ignore=given.reading.get("ignore"))),
        *flags(data),
        *color,
    ]
    words += ["--model", name, *flags(replace(fitting, settings=settings)), *flags(asked.large)]
    return shlex.join([*words, "--output", output])


def _preset(model: Model) -> str:
    """The first name of its class that leaves the least to be set."""
    params = model.get_params()

    def suitability(name: str) -> tuple[bool, int, int]:
        preset = PRESETS[name]
        agrees = all(params[key] == value for key, value in preset.params.items())
        return agrees, len(preset.params), -len(preset.fixed)

    own = [name for name, preset in PRESETS.items() if preset.model == type(model).__name__]
    return max(own, key=suitability)
