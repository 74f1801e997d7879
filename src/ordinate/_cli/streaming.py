"""Placing the objects of a file or a pipe, a chunk at a time."""

import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd
from scipy import sparse

from ordinate._cli.console import Console
from ordinate._cli.options import FileOptions
from ordinate._cli.outputs.arrivals import NewGroups, Pictures, flag_sentence
from ordinate._core.checks import check_number
from ordinate._core.errors import InputError
from ordinate._core.files import together
from ordinate._core.progress import report, reporting
from ordinate._core.streams import tell, until_closed
from ordinate._core.threads import thread_count
from ordinate._loading import Loaded, load_with_notes
from ordinate._map.fitted import FittedMap
from ordinate._map.mapper import Mapper, everyone_in, familiar_to, parts_of
from ordinate._map.restricted import constraints_of
from ordinate._metrics.encoder import Encoder
from ordinate._metrics.gower import GowerMetric
from ordinate._models import Unfolding
from ordinate.io._new_objects import Chunk, Expected, read_new
from ordinate.io._writing import coordinate_writer

_CHUNK_CELLS = 2**20
_MOST_ROWS = 20_000


def open_map(path: str, n_jobs: int | None) -> tuple[Loaded, Expected]:
    """The map, set to use `n_jobs` threads, and the input that it takes."""
    fitted, notes = load_with_notes(path)
    return fitted, made_ready(fitted, notes, path, n_jobs)


def made_ready(fitted: Loaded, notes: Any, path: str, n_jobs: int | None) -> Expected:
    thread_count(n_jobs)
    parts = parts_of(fitted)
    fitted.n_jobs = parts.estimator.n_jobs = n_jobs
    if (reference := parts.reference) is None:
        raise InputError(f"{path} is a search of another library's model. Open it in Python.")
    if hasattr(parts.estimator, "coefficients_"):
        return _variables_expected(parts.map)
    columns, ids = (
        None if labels is None else list(map(str, labels))
        for labels in (reference.objects.columns, reference.objects.ids)
    )
    described: dict[str, Any] = {"kind": reference.metric.kind} | (notes or {})
    if reference.metric.kind == "dissimilarity":
        return Expected(n_columns=reference.n_features, ids=ids, **described)
    if reference.encoder is not None:
        return _raw_expected(reference.encoder, described)
    if isinstance(reference.metric, GowerMetric):
        described["nominal"] = reference.metric.nominal
    described["is_sparse"] = sparse.issparse(reference.objects.items)
    return Expected(columns=columns, n_columns=reference.n_features, **described)


def _raw_expected(encoder: Encoder, described: dict[str, Any]) -> Expected:
    """Only the columns that shaped the map are needed. A lone one of texts may come as lines."""
    names = [column.name for column in encoder.features]
    if encoder.takes_strings and len(names) <= 1:
        column = names[0] if names else described.get("column")
        described |= {"kind": "strings", "column": column}
        return Expected(**described)
    described |= {"kind": "features", "header": [column.name for column in encoder.columns]}
    described["not_ids"] = [c.name for c in encoder.columns if c.role not in ("id", "text")]
    return Expected(columns=names, n_columns=len(names), features=encoder.features, **described)


def _variables_expected(fitted: FittedMap | None) -> Expected:
    """Under a linear restriction, new objects come as their variables."""
    variables = None if fitted is None else constraints_of(fitted.layout).variables
    assert variables is not None
    nominal = [j for j, classes in enumerate(variables.classes) if classes is not None]
    return Expected("features", variables.columns, len(variables.columns), nominal=nominal)


def placed_by(fitted: Any, data: Any, judged: bool = False) -> tuple[Any, dict[str, Any]]:
    """The coordinates, and if they are `judged` the further columns of `place`."""
    method = fitted.place if judged else fitted.transform
    is_linear = hasattr(getattr(fitted, "best_estimator_", fitted), "coefficients_")
    placed = method(None, variables=data) if is_linear else method(data)
    if not judged:
        return placed, {}
    names = list(fitted.get_feature_names_out())
    return placed[names].to_numpy(), {
        k: v.to_numpy() for k, v in placed.drop(columns=names).items()
    }


def new_chunks(source: str, fitted: Loaded, expected: Expected, **options: Any) -> Iterator[Chunk]:
    size = max(1, min(_MOST_ROWS, _CHUNK_CELLS // (expected.n_columns or 1)))
    reference = parts_of(fitted).reference
    allow_missing = reference is not None and (
        reference.metric.allows_gaps
        or reference.fills_gaps
        or "missing_as_zero" in dict(reference.preparation.named())
    )
    return read_new(source, expected, chunk_size=size, allow_missing=allow_missing, **options)


def written_ids(fitted: Any) -> Any:
    """As `fit` wrote them: strings stand for themselves, and other rows count from 1."""
    if fitted.ids_ is not None:
        return fitted.ids_
    n = len(fitted.embedding_)
    with suppress(InputError):  # It may not have kept its objects.
        if (everyone := everyone_in(fitted)).metric.kind == "strings":
            return everyone.objects.items
    return range(1, n + 1)


def _metric_name(fitted: Mapper) -> str | None:
    reference = parts_of(fitted).reference
    if reference is not None and reference.encoder is not None:
        return reference.encoder.metric
    return getattr(reference and reference.metric, "name", None)


@dataclass
class Placement:
    fitted: Any
    misfit: bool
    n_neighbors: int | None
    skip_bad: bool
    speaker: Console
    novelty: bool = False
    pictures: Pictures = Pictures(None, None)  # noqa: RUF009
    drawn: list[pd.DataFrame] = field(default_factory=list)
    n_flagged: int = 0
    n_placed: int = 0
    n_skipped: int = 0

    def run(
        self, source: str, expected: Expected, file: FileOptions, output: str, raw_ids: bool
    ) -> None:
        if self.misfit and not hasattr(self.fitted, "landmark_indices_"):
            raise InputError("--misfit needs a map that was fitted with --landmarks.")
        if self._is_judged and not hasattr(self.fitted, "landmark_indices_"):
            familiar_to(self.fitted)  # If it cannot be had, no row is to blame.
        if self.n_neighbors is not None:
            if hasattr(parts_of(self.fitted).estimator, "coefficients_"):
                raise InputError("--neighbors needs dissimilarities, and this map takes variables.")
            n = len(self.fitted.embedding_)
            check_number("--neighbors", self.n_neighbors, at_least=1, at_most=n, whole=True)
            everyone_in(self.fitted)
        metric = _metric_name(self.fitted)
        on_bad_row = self._skip if self.skip_bad else None
        handlers = {"on_bad_row": on_bad_row, "on_note": self.speaker.note}
        chunks = new_chunks(source, self.fitted, expected, **handlers, **file.given())
        axes = self.fitted.embedding_.shape[1]
        shares_screen = output == "-" and sys.stdout.isatty()
        with (
            together() if self.pictures else nullcontext(),
            nullcontext() if shares_screen else self.speaker.progress(),
            until_closed(sys.stdout),
            coordinate_writer(output, n_components=axes, raw_ids=raw_ids) as add,
        ):
            for chunk in chunks:
                self._place(chunk, add)
                report("Placed", self.n_placed)
            if not self.n_placed and (self.n_skipped or source != "-"):
                raise InputError(f"There is no object to place in {source}.")
            said = []
            if self._is_judged and self.n_placed:
                said = [flag_sentence(self.fitted, self.n_flagged, self.n_placed)]
            if self.drawn:
                self.pictures.of_placing(self.fitted, self._ids, pd.concat(self.drawn), said)
        how = "their dissimilarities" if metric is None else f"{expected.kind}, metric {metric}"
        if hasattr(parts_of(self.fitted).estimator, "coefficients_"):
            how = "their variables"
        elif isinstance(parts_of(self.fitted).estimator, Unfolding):
            how = "their preferences"
        self.speaker.say(f"Placed {self.n_placed:,} object{'s' * (self.n_placed != 1)} ({how}).")
        for sentence in *said, *self._new_groups.sentences():
            self.speaker.say(sentence)
        if self.n_skipped:
            self.speaker.warn(f"Skipped {self.n_skipped:,} bad row{'s' * (self.n_skipped > 1)}.")

    @property
    def _is_judged(self) -> bool:
        return self.misfit or self.novelty or bool(self.pictures)

    def _place(self, chunk: Chunk, add: Callable[..., None]) -> None:
        """A chunk that the map refuses is halved, until the line at fault is found."""
        try:
            with reporting(None):
                placed, judged = placed_by(self.fitted, chunk.data, self._is_judged)
                extra = self._neighbors(chunk)
        except InputError as error:
            if len(chunk.ids) > 1:
                middle = len(chunk.ids) // 2
                for half in slice(middle), slice(middle, None):
                    self._place(Chunk(chunk.ids[half], chunk.data[half], chunk.lines[half]), add)
            elif self.skip_bad:
                self._skip(f"Line {chunk.lines[0]:,}: {error}")
            else:
                raise InputError(f"Line {chunk.lines[0]:,}: {error}") from None
            return
        asked = ["misfit", "nearest", "flagged"] * self.misfit + [
            "novelty",
            "flagged",
        ] * self.novelty
        add(chunk.ids, placed, {name: judged[name] for name in judged if name in asked} | extra)
        self.n_flagged += int(sum(judged.get("flagged", ())))
        if self._is_judged:
            self._new_groups.count(chunk.data)
        if self.pictures:
            table = pd.DataFrame(placed, chunk.ids, self.fitted.get_feature_names_out())
            self.drawn.append(table.assign(novelty=judged["novelty"], flagged=judged["flagged"]))
        self.n_placed += len(chunk.ids)

    def _neighbors(self, chunk: Chunk) -> dict[str, Any]:
        """The columns neighbor1, dissimilarity1, neighbor2 and so on."""
        if self.n_neighbors is None:
            return {}
        values, rows = self.fitted.kneighbors(chunk.data, self.n_neighbors)
        columns = {}
        for k in range(self.n_neighbors):
            names = [None if row < 0 else str(self._ids[row]) for row in rows[:, k]]
            columns[f"neighbor{k + 1}"] = pd.array(names, "string")
            columns[f"dissimilarity{k + 1}"] = values[:, k]
        return columns

    @cached_property
    def _new_groups(self) -> NewGroups:
        return NewGroups(self.fitted)

    @cached_property
    def _ids(self) -> Any:
        return written_ids(self.fitted)

    def _skip(self, message: str) -> None:
        self.n_skipped += 1
        tell(f"Warning: {message}")
