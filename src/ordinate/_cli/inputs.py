"""From a file and the flags that describe it to an estimator's input."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ordinate._cli.console import Console
from ordinate._cli.metadata import asked_metadata
from ordinate._cli.options import DataOptions, FileOptions
from ordinate._cli.values import by_column, parse_settings, parse_value
from ordinate._core.checks import check_choice
from ordinate._core.errors import InputError, listing
from ordinate._inputs.columns import MEASURED, Cells
from ordinate._inputs.dataset import unpacked
from ordinate._inputs.ids import Matcher
from ordinate._inputs.roles import find_column
from ordinate._metrics.catalogue import CHOSEN, make_metric
from ordinate._metrics.unifrac import TREE_METRICS, newick_in
from ordinate.io import Dataset, read, read_subjects, read_weights
from ordinate.io._layouts.features import COUNTS_ROWS
from ordinate.io._request import SeveralSubjectsError
from ordinate.io._subjects import ALL_SHEETS
from ordinate.prepare._preparation import NamedStep, Steps

_PAIRWISE = ("dissimilarity", "similarity")
_STEPS = {
    "missing_as_zero": (("features",), "Took missing values to be 0."),
    "relative": (("features",), "Divided each row by its total."),
    "sqrt": (("features",), "Took the square root of each feature."),
    "wisconsin": (("features",), "Applied the Wisconsin double standardisation."),
    "standardize": (("features",), "Standardised each column."),
    "symmetrize": (_PAIRWISE, "Averaged the two directions of each pair."),
    "ignore_diagonal": (_PAIRWISE, "Ignored the diagonal."),
    "clip_negative": (("dissimilarity",), "Set negative dissimilarities to 0."),
}


@dataclass(frozen=True)
class Given:
    """`prepare` are the steps to take on the dataset's values."""

    dataset: Dataset
    metric: str
    metric_params: dict[str, Any] | None
    prepare: Steps
    metadata: Any
    weights: Any
    reading: dict[str, Any]  # The keyword arguments with which the file was read.
    sources: list[str]
    constraints: dict[str, Any] = field(default_factory=dict)  # More arguments of `fit`.

    @property
    def measuring(self) -> dict[str, Any]:
        """The parameters by which a model gets its dissimilarities from the dataset."""
        return {"metric": self.metric, "metric_params": self.metric_params, "prepare": self.prepare}


def read_input(
    source: str,
    file: FileOptions,
    data: DataOptions,
    speaker: Console,
    columns: Mapping[str, str] = {},
    metadata: str | None = None,
    weights: str | None = None,
    *,
    more: Sequence[str] = (),
    by_subject: bool = False,
    is_measured: bool = True,
) -> Given:
    """`columns` are to be metadata, each for a flag. `more` files are those of further subjects."""
    metric_params = _metric_params(data, file.encoding, columns)
    stated: dict[str, Any] = {"kind": _kind(data), "set_aside": list(columns)}
    stated["mixed"] = data.metric == "gower"
    reading = {name: value for name, value in stated.items() if value} | file.given()
    sources = sources_of(source, more)
    unknown: list[str] = []  # Names to ignore, which must then be columns of the metadata.
    lenient: dict[str, Any] = {"on_unknown": unknown.append} if metadata else {}
    if by_subject or data.subject or file.sheet == ALL_SHEETS or len(sources) > 1:
        reading |= {"subject": data.subject} if data.subject else {}
        dataset = read_subjects(sources, **reading, **lenient)
    else:
        try:
            dataset = read(sources[0], **reading, **lenient)
        except SeveralSubjectsError:
            dataset = read_subjects(sources, **reading, **lenient)
    if ignored := [name for name in reading.pop("ignore", ()) if name not in unknown]:
        reading["ignore"] = ignored
    is_chosen = is_measured and (data.metric or "auto") in CHOSEN
    for note in _notes(dataset, (metric_params or {}).get("roles", {}) if is_chosen else None):
        speaker.note(note)
    metric = _metric(data.metric, dataset) if is_measured else "precomputed"
    if metric not in CHOSEN:
        unpacked(dataset)  # A spoiled column is refused before any other work.
        if metric != "precomputed":
            speaker.note(f"The metric is {metric}.")
        if dataset.kind == "features" and dataset.metadata.shape[1]:
            speaker.note(f"Set aside as metadata: {listing(dataset.metadata)}.")
    steps = _steps(data, dataset.kind, speaker)
    table = asked_metadata(dataset, metadata, file, columns, unknown, speaker)
    pair_weights = None
    if weights is not None:
        pair_weights = read_weights(weights, dataset.ids, encoding=file.encoding)
        speaker.note(f"Read the weights of the pairs from {weights}.")
    return Given(dataset, metric, metric_params, steps, table, pair_weights, reading, sources)


def _notes(dataset: Dataset, roles: Mapping[str, Any] | None) -> list[str]:
    """The reader's, less a doubt that the columns' roles settle. A named metric has no `roles`."""
    first = next(iter(dataset.feature_names), "")
    doubt = COUNTS_ROWS.format(first)
    if roles is None or doubt not in dataset.notes or dataset.table is None:
        return dataset.notes
    is_stated = Matcher(roles, any_case=True).positions([first])[0] >= 0
    is_settled = is_stated or find_column(Cells(dataset.data.iloc[:, 0])).role not in MEASURED
    return [note for note in dataset.notes if note != doubt or not is_settled]


def sources_of(source: str, more: Sequence[str]) -> list[str]:
    return [path for name in (source, *more) for path in _matching(name)]


def _matching(name: str) -> list[str]:
    """The shells of Windows leave patterns to the program."""
    return [name] if Path(name).exists() else sorted(glob.glob(name)) or [name]


def _metric_params(
    data: DataOptions, encoding: str | None, named: Mapping[str, str]
) -> dict[str, Any] | None:
    params = parse_settings("--metric-param", data.metric_param) | _of_columns(data, named)
    if data.tree is not None:
        check_choice("With --tree, --metric", data.metric, TREE_METRICS)
        params["tree"] = data.tree if encoding is None else _decoded_tree(data.tree, encoding)
    return params | ({"pairwise": True} if data.pairwise else {}) or None


def _of_columns(data: DataOptions, named: Mapping[str, str]) -> dict[str, Any]:
    """`--role` and `--importance`. A role may be levels in rising order, as in low<mid<high."""
    roles = by_column("--role", data.role, "COLUMN=ROLE")
    weights = by_column("--importance", data.importance, "COLUMN=WEIGHT")
    if (roles or weights) and data.metric not in (None, *CHOSEN):
        raise InputError(f"--role and --importance cannot go with --metric {data.metric}.")
    features = {name for name, role in roles.items() if role not in ("id", "label", "ignored")}
    matcher = Matcher(features | set(weights), any_case=True)
    for name in (name for name in named if matcher.positions([name])[0] >= 0):
        raise InputError(
            f"{named[name]} names {name!r}, which is then no feature, so it takes no --role or "
            "--importance. To colour a report by a feature, use --show."
        )
    found = {
        "roles": {k: [*map(str.strip, x.split("<"))] if "<" in x else x for k, x in roles.items()},
        "importance": {name: parse_value(text) for name, text in weights.items()},
    }
    return {name: value for name, value in found.items() if value}


def _decoded_tree(path: str, encoding: str) -> str:
    try:
        return newick_in(path, encoding)
    except (OSError, UnicodeError, LookupError) as error:
        raise InputError(f"{path} cannot be read as a Newick tree: {error}") from None


def _kind(data: DataOptions) -> str | None:
    """The kind that is stated, or that other flags leave no doubt of."""
    if data.kind is not None:
        return data.kind
    if data.similarity is not None or data.max_similarity is not None:
        return "similarity"
    if data.metric == "mixed" or data.role or data.importance:
        return "features"
    needed = None if data.metric in (None, *CHOSEN) else make_metric(data.metric).kind
    return None if needed == "features" else needed


def _metric(stated: str | None, dataset: Dataset) -> str:
    metric, kind = stated or "auto", dataset.kind
    if metric == "auto" and dataset.subjects is not None:
        return "precomputed"
    if metric == "auto" or (metric in CHOSEN and kind not in _PAIRWISE):
        return metric
    needed = "features" if metric in CHOSEN else make_metric(metric).kind
    if needed != ("dissimilarity" if kind in _PAIRWISE else kind):
        raise InputError(
            f"--metric {metric} is for {needed}, but the input was read as {kind}. Leave out "
            f"--metric, or say --kind {needed} if that is what the file holds."
        )
    return metric


def _steps(data: DataOptions, kind: str, speaker: Console) -> Steps:
    names = [name for name in _STEPS if getattr(data, name)]
    steps: list[str | NamedStep] = [*names]
    for name in names:
        kinds, note = _STEPS[name]
        if kind not in kinds:
            flag = name.replace("_", "-")
            raise InputError(f"--{flag} is for {' or '.join(kinds)}, but the input holds {kind}.")
        speaker.note(note)
    if kind == "similarity":
        method = data.similarity or "subtract"
        steps.append(("from_similarity", {"method": method, "maximum": data.max_similarity}))
        speaker.note(f"Converted the similarities to dissimilarities ({method}).")
    elif data.similarity is not None or data.max_similarity is not None:
        raise InputError(f"--similarity and --max-similarity cannot go with --kind {kind}.")
    return steps or None
