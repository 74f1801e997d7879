"""The files that `fit` and `tune` write."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ordinate._cli.console import Console
from ordinate._cli.constraints import read_constraints
from ordinate._cli.groups import flags, typed
from ordinate._cli.inputs import Given, read_input, sources_of
from ordinate._cli.options import Invocation, TestOptions
from ordinate._cli.outputs.disclosure import contents, redacted, with_shown
from ordinate._cli.outputs.overwriting import check_overwriting
from ordinate._cli.summary import summary
from ordinate._cli.values import parse_settings
from ordinate._core.archive import write_archive
from ordinate._core.errors import InputError
from ordinate._core.files import check_writable, together
from ordinate._core.streams import until_closed
from ordinate._fitting.model import Model
from ordinate._fitting.strain import StrainModel
from ordinate._map.details import SubjectWeights
from ordinate._map.mapper import Mapper, parts_of
from ordinate._models import IndividualMDS, Unfolding
from ordinate.io import read_start, write
from ordinate.io._writing import check_output, write_table

Tests = dict[str, Any]  # The arguments of `write_report` that hold their tables.


def check_paths(asked: Invocation, extra: Mapping[str, str | None] = {}) -> None:
    """Refuse, before any work, an output that cannot be written or that would destroy a file."""
    outputs = asked.outputs
    check_output(outputs.output, extra=["region"] * bool(outputs.regions))
    files = {
        "--save": outputs.save,
        "--plot": outputs.plot,
        "--scree": outputs.scree,
        "--report": outputs.report,
        "--subjects-output": outputs.subjects_output,
        "--subjects-plot": outputs.subjects_plot,
        **extra,
    }
    if outputs.subjects_output:
        check_output(outputs.subjects_output, ordination=False)
    for path in filter(None, files.values()):
        if path == "-":
            raise InputError("Only the coordinates can go to standard output. Name a file.")
        check_writable(path)
    for path in filter(None, [outputs.plot, outputs.scree, outputs.subjects_plot]):
        from ordinate.plot._saving import check_figure_path

        check_figure_path(path)
    if not outputs.plot and (drawing := flags(asked.figure)):
        raise InputError(f"{drawing[0]} needs --plot FILE.")
    for flag, value in ("--title", outputs.title), ("--path", outputs.path):
        if value is not None and not (outputs.plot or outputs.report):
            raise InputError(f"{flag} needs --plot FILE or --report FILE.")
    if outputs.show and not outputs.report:
        raise InputError("--show needs --report FILE.html.")
    inputs = [
        *sources_of(asked.source, asked.more),
        asked.fitting.weights,
        asked.file.ids,
        asked.data.tree,
        str(parse_settings("--metric-param", asked.data.metric_param).get("tree", "")),
    ]
    inputs += [asked.fitting.variables, asked.fitting.fixed, asked.fitting.init]
    check_overwriting({"--output": outputs.output, **files}, [*inputs, outputs.metadata])


def read_for(asked: Invocation, models: Sequence[Model], speaker: Console) -> tuple[Given, Tests]:
    """The input, with all that was asked of it checked, and the tests, which need no map."""
    outputs = asked.outputs
    if outputs.scree and not all(isinstance(model, StrainModel) for model in models):
        raise InputError("--scree needs a model with eigenvalues: --model pcoa or isomap.")
    by_subject, data = isinstance(models[0], IndividualMDS), asked.data
    if (outputs.subjects_output or outputs.subjects_plot) and not by_subject:
        raise InputError("--subjects-output and --subjects-plot need --model indscal.")
    if isinstance(models[0], Unfolding):
        given = _preferences(asked, models[0], speaker)
    elif data.ratings:
        raise InputError("--ratings needs --model unfolding.")
    else:
        reading = asked.source, asked.file, data, speaker, asked.named_columns(), outputs.metadata
        given = read_input(*reading, asked.fitting.weights, more=asked.more, by_subject=by_subject)
    ids, encoding = given.dataset.ids, asked.file.encoding
    given = replace(given, constraints=read_constraints(asked.fitting, ids, speaker, encoding))
    if groups := dict.fromkeys(asked.tests.categorical or (), "category"):
        given = replace(given, metadata=given.metadata.astype(groups))
    given = with_shown(given, outputs.show or ())
    for said in speaker.notes, speaker.warnings:  # Only the report will repeat them.
        said[:] = redacted(said, given)
    for model in models:
        model.set_params(**given.measuring)
        if asked.fitting.init is not None:
            items = given.dataset.feature_names if isinstance(model, Unfolding) else []
            model.set_params(init=read_start(asked.fitting.init, [*ids, *items], encoding=encoding))
    if outputs.plot or outputs.path:
        from ordinate._cli.outputs.figures import check_figure

        check_figure(given, asked)
    if asked.tests == TestOptions() and "variables" not in given.constraints:
        return given, {}
    from ordinate._cli.testing import run_tests

    return given, run_tests(given, asked, speaker)


def _preferences(asked: Invocation, model: Unfolding, speaker: Console) -> Given:
    """The table is read as features are, whatever its shape."""
    data = replace(asked.data, kind=None, ratings=False)
    unused = [
        *flags(data),
        *flags(replace(asked.tests, units=None, categorical=None)),
        *asked.more,
        *["--weights"] * bool(asked.fitting.weights),
    ]
    if unused:
        raise InputError(
            f"Unfolding takes one table of people × items as it is, without {unused[0]}."
        )
    if asked.data.ratings or asked.data.kind == "similarity":
        model.set_params(ratings=True)
    data, named = replace(data, kind="features"), asked.named_columns()
    given = read_input(
        asked.source, asked.file, data, speaker, named, asked.outputs.metadata, is_measured=False
    )
    first = given.dataset.frame.iloc[:, 0]
    if len(first) > 2 * given.dataset.data.shape[1] and (first.diff()[1:] == 1).all():
        raise InputError(f"Column {first.name!r} counts the rows, and is no item. Name it by --id.")
    speaker.note(
        f"Each row is a person. {'High' if model.ratings else 'Low'} values mean liked."
        + " If high ones do, pass --ratings." * (not model.ratings)
    )
    return given


def deliver(
    fitted: Mapper, given: Given, tests: Tests, asked: Invocation, speaker: Console
) -> None:
    """Write every output, or none if one fails."""
    for line in summary(fitted):
        speaker.say(line)
    found = None
    if asked.outputs.regions:
        from ordinate.diagnostics import regions
        from ordinate.diagnostics._fit import with_ids

        found = regions(with_ids(fitted, given.dataset.ids), given.dataset)
        speaker.say(str(found))
    on_page = None
    if asked.outputs.report and asked.outputs.regions is not False:
        from ordinate._report.explorer.regions import page_regions
        from ordinate._report.writing import with_metadata

        fit, _ = with_metadata(fitted, given.dataset, given.dataset.ids, None, None)
        on_page = page_regions(fit, given.dataset, found or True)
    with together():
        _write(fitted, given, tests, asked, speaker, found, on_page)
    if asked.outputs.report:
        speaker.say(contents(asked.outputs.report, given, on_page))


def _write(
    fitted: Mapper,
    given: Given,
    tests: Tests,
    asked: Invocation,
    speaker: Console,
    regions: Any,
    on_page: Any,
) -> None:
    dataset, outputs = given.dataset, asked.outputs
    if outputs.save:
        _save(outputs.save, fitted, given)

    parts = parts_of(fitted)
    # The eigenvalues of a landmark map's sample are not those of the whole.
    axes = parts.map.layout.axes if parts.map and parts.rows is None else None
    items = None
    if isinstance(parts.estimator, Unfolding):
        items = pd.DataFrame(
            np.asarray(parts.estimator.item_embedding_), dataset.feature_names or None
        )
    extra = regions and {
        "region": [*regions.names.fillna(""), *[""] * (0 if items is None else len(items))]
    }
    with until_closed(sys.stdout):
        write(
            outputs.output,
            dataset.ids,
            fitted.embedding_,
            extra=extra,
            items=items,
            eigenvalues=axes and axes.eigenvalues,
            proportion_explained=_shares(fitted, given, outputs.output),
            raw_ids=outputs.raw_ids,
        )

    subjects = parts.map and parts.map.layout.detail
    if outputs.subjects_output and isinstance(subjects, SubjectWeights):
        write_table(
            outputs.subjects_output, subjects.table().reset_index(), raw_ids=outputs.raw_ids
        )
    if outputs.subjects_plot:
        from ordinate.plot import subject_weights
        from ordinate.plot._saving import save_drawn

        save_drawn(outputs.subjects_plot, subject_weights, fitted)
    if outputs.plot:
        from ordinate._cli.outputs.figures import draw

        draw(outputs.plot, fitted, given, asked, speaker, regions)
    if outputs.scree:
        from ordinate._cli.outputs.figures import draw_scree

        draw_scree(outputs.scree, fitted, given)
    if outputs.report:
        from ordinate._cli.outputs.repeating import origin
        from ordinate._report import write_report

        write_report(
            outputs.report,
            fitted,
            given.dataset,
            ids=dataset.ids,
            metadata=given.metadata,
            color=outputs.color,
            title=outputs.title,
            path_by=outputs.path,
            units=outputs.path and asked.tests.units,
            regions=on_page or False,
            weights=given.weights,
            notes=speaker.notes,
            warnings=speaker.warnings,
            command=origin(fitted, given, asked, typed.get()),
            **tests,
        )


def _shares(fitted: Mapper, given: Given, path: str) -> Any:
    """The axes' shares of the variance, if the output has a place for them."""
    if check_output(path) != "ordination":
        return None
    from ordinate.diagnostics._shares import axis_shares

    return axis_shares(fitted, given.dataset, given.weights)


def _save(path: str, fitted: Mapper, given: Given) -> None:
    dataset = given.dataset
    notes = {"kind": dataset.kind, "id_column": dataset.id_column, "column": dataset.column}
    write_archive(path, fitted, notes | ({"transposed": True} if dataset.transposed else {}))
