"""`ordinate tune`."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any

import typer

from ordinate._cli.catalogue import PRESETS
from ordinate._cli.console import console
from ordinate._cli.options import (
    Invocation,
    ModelOptions,
    Scheduler,
    StructureParams,
    Text,
    Texts,
    option,
)
from ordinate._cli.values import (
    parse_ranges,
    parse_settings,
    parse_structure_params,
    parse_structures,
)
from ordinate._core.errors import InputError, listing
from ordinate._core.files import together

_WHOLE = ("n_components", "n_neighbors", "n_init", "max_iter", "spline_degree", "spline_knots")
AUTO = "auto"
_CLUSTER_BATCH = 4
_INTERRUPTED = 130

_structure = partial(option, "Structure")
_search = partial(option, "Search")

ModelNames = Annotated[
    Texts,
    option(
        "Model",
        "--model -m",
        "NAME",
        f"auto, or one of {', '.join(PRESETS)}. Repeat it to search across models. By default "
        "auto, which compares rank with plain mds.",
    ),
]


@dataclass(frozen=True)
class SearchOptions:
    structure: Annotated[
        Texts,
        _structure(
            "--structure",
            "NAME[=WEIGHT]",
            "An index to raise. Repeatable. As a cost, its weight is negative. By default, "
            "fidelity across models, and clusteredness and faithfulness for one.",
        ),
    ] = None
    structure_param: StructureParams = None
    stress_weight: Annotated[float, _structure("--stress-weight", "W", "The weight of stress.")] = (
        1.0
    )
    combine: Annotated[Text, _structure("--combine", "HOW", "additive or multiplicative.")] = None
    rescale: Annotated[
        bool, _structure("--rescale/--no-rescale", None, "Bring maps to one size to score them.")
    ] = True
    ranges: Annotated[
        Texts,
        _search(
            "--range",
            "NAME=LOW:HIGH",
            "Search this parameter, in place of the model's defaults. Repeatable. Also "
            "LOW:HIGH:log, or choices A,B,C.",
        ),
    ] = None
    trials: Annotated[
        int | None,
        _search("--trials", "N", "The number of fits: 40, or 15 for each of several models."),
    ] = None
    optimizer: Annotated[
        str,
        _search(
            "--optimizer",
            "NAME",
            "treed-gp, gp, luus-jaakola, pso, annealing, cmaes, random or grid.",
        ),
    ] = "treed-gp"
    batch: Annotated[
        int | None, _search("--batch", "N", "Trials proposed at once: 1, or 4 on a cluster.")
    ] = None
    null: Annotated[int, _search("--null", "N", "Repeat the search N times on null data.")] = 0
    checkpoint: Annotated[
        Text, _search("--checkpoint", "FILE", "Keep trials here, and resume.")
    ] = None
    trials_output: Annotated[
        Text, _search("--trials-output", "FILE", "Write the trials as CSV.")
    ] = None
    scheduler: Scheduler = None

    def keywords(self) -> dict[str, Any]:
        """The keyword arguments of `STOPS`."""
        batch = _CLUSTER_BATCH if self.scheduler else 1
        return {
            "structures": parse_structures(self.structure) if self.structure else None,
            "space": parse_ranges(self.ranges, _WHOLE) or None,
            "structure_params": parse_structure_params(self.structure_param) or None,
            "stress_weight": self.stress_weight,
            "combine": self.combine,
            "rescale": self.rescale,
            "optimizer": self.optimizer,
            "n_trials": self.trials,
            "batch_size": batch if self.batch is None else self.batch,
            "n_null": self.null,
            "checkpoint": self.checkpoint,
            "scheduler": self.scheduler,
        }


def tune(search: SearchOptions, asked: Invocation, names: ModelNames = None) -> None:
    """Search models and their parameters for the best map (STOPS).

    By default it finds the map that best shows neighbourhoods of every size, or plain MDS if the
    data are flat.

    It tunes large data on a subset, and then maps all objects. Ctrl-C ends the search and writes
    the best map so far.
    """
    from ordinate._cli import mapping
    from ordinate._cli.outputs import results
    from ordinate._search.stops import STOPS, search_of
    from ordinate.io._writing import check_output, write_table

    fitting, outputs = asked.fitting, asked.outputs
    with console(outputs.quiet) as speaker:
        # A restricted map cannot be compared with plain MDS, as the default search would do.
        names = names or ["mds" if fitting.restriction or fitting.variables else AUTO]
        keywords = search.keywords()
        if both := parse_settings("--set", fitting.settings).keys() & (keywords["space"] or ()):
            raise InputError(f"{listing(sorted(both))} is given to both --set and --range.")
        estimator: Any
        if len(names) == 1 and names != [AUTO]:
            models = [estimator := mapping.make_model(names[0], fitting)]
            keywords["space"] = keywords["space"] or _free_space(names[0], estimator, fitting)
        else:
            models, spaces = _families(names, fitting)
            estimator, keywords["space"] = models, keywords["space"] or spaces
        stops = STOPS(estimator, **keywords, n_jobs=fitting.jobs, random_state=fitting.seed)
        extra = {"--trials-output": search.trials_output, "--checkpoint": search.checkpoint}
        results.check_paths(asked, extra)
        if search.trials_output:
            check_output(search.trials_output, ordination=False)

        given, tested = results.read_for(asked, models, speaker)
        fitted = mapping.fit_map(stops, given, fitting, asked.large, speaker)
        stops = search_of(fitted) or stops
        with together():
            if search.trials_output:
                write_table(search.trials_output, stops.trials_, raw_ids=outputs.raw_ids)
            results.deliver(fitted, given, tested, asked, speaker)
        if stops.interrupted_:
            raise typer.Exit(_INTERRUPTED)


def _families(names: list[str], fitting: ModelOptions) -> tuple[list[Any], list[Any] | None]:
    """The models and their spaces. Each takes those of the settings that it has."""
    from ordinate._cli.mapping import make_model

    names = list(dict.fromkeys("rank" if name == AUTO else name for name in names))
    plain = replace(fitting, settings=None)
    known = {
        name: {*make_model(name, plain).get_params(), *["r"] * (name == "rstress")}
        for name in names
    }
    models, spaces = [], []
    for name in names:
        # A setting that no model has goes to the first, which says so.
        others = set().union(*known.values()) - known[name]
        texts = [
            text
            for text in fitting.settings or ()
            if not others.issuperset(parse_settings("--set", [text]))
        ]
        own = replace(fitting, settings=texts)
        models.append(make_model(name, own))
        spaces.append(_free_space(name, models[-1], own, may_be_empty=True))
    return models, None if all(space is None for space in spaces) else spaces


def _free_space(
    name: str, estimator: Any, fitting: ModelOptions, may_be_empty: bool = False
) -> dict[str, Any] | None:
    """The default space without the parameters that are set. None if that is all of it."""
    from ordinate._cli.mapping import parse_model_settings

    space, fixed = (
        estimator.default_space(),
        {*PRESETS[name].fixed, *parse_model_settings(name, fitting)},
    )
    free = {key: entry for key, entry in space.items() if key not in fixed}
    if not (free or may_be_empty):
        raise InputError(
            f"Nothing is left to tune: --set fixes {listing(space)}. Name a range with --range."
        )
    return None if free == space else free
