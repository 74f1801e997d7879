"""The columns that a command may show: those of `--metadata`, and those that flags name."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from ordinate._cli.console import Console
from ordinate._cli.options import FileOptions
from ordinate._core.errors import InputError, listing
from ordinate._core.words import suggestion
from ordinate._inputs.ids import Matcher
from ordinate.io import Dataset, read_metadata
from ordinate.io._tables.addresses import address_column, by_address


def asked_metadata(
    dataset: Dataset,
    path: str | None,
    file: FileOptions,
    named: Mapping[str, str],
    unknown: Sequence[str],
    speaker: Console,
) -> Any:
    """`named` gives each column's flag. `unknown` are those of `--ignore` that the input lacks."""
    own = dataset.metadata
    columns = own[[name for name in own if name in named]]
    if path is not None:
        joined, notes = _joined(dataset, path, file.encoding)
        for note in notes:
            speaker.note(note)
        joined = _without(joined, file.ignore or (), unknown, path)
        if both := [name for name in joined if name in own]:
            speaker.note(f"Both files have the column {listing(both)}. That of {path} is used.")
        columns = columns.drop(columns=both, errors="ignore").set_axis(joined.index)
        columns = pd.concat([columns, joined], axis=1)
    for name in (name for name in named if name not in columns):
        known = list(dict.fromkeys([*own, *columns]))
        others = suggestion(name, [*dataset.feature_names, *known])
        others += f" There is {listing(known, 10)}." if known else ""
        raise InputError(f"{named[name]} names {name!r}, which is no column of metadata.{others}")
    return columns if columns.shape[1] else None


def _without(table: Any, ignored: Sequence[str], unknown: Sequence[str], path: str) -> Any:
    matcher = Matcher(list(table), any_case=True)
    places = {name: matcher.positions([name])[0] for name in ignored}
    for name in (name for name in unknown if places[name] < 0):
        raise InputError(
            f"--ignore {name!r} names no column of the input, nor of {path}, which has "
            f"{listing(table, 12)}."
        )
    return table.drop(columns=[table.columns[j] for j in places.values() if j >= 0])


def _joined(dataset: Dataset, path: str, encoding: str | None) -> tuple[Any, list[str]]:
    if address_column(dataset) is not None:
        with suppress(InputError):  # The file may go by the rows' numbers instead.
            table, notes = read_metadata(path, by_address(dataset).ids, encoding=encoding)
            return table.set_axis(dataset.ids), notes
    try:
        return read_metadata(path, dataset.ids, encoding=encoding)
    except InputError as error:
        if dataset.kind != "features" or not _describes(path, dataset.feature_names, encoding):
            raise
        flag = "--no-transpose" if dataset.transposed else "--transpose"
        raise InputError(
            f"{error} They are the data's column names. If those are the objects, pass {flag}."
        ) from None


def _describes(path: str, names: list[str], encoding: str | None) -> bool:
    try:
        return bool(read_metadata(path, names, encoding=encoding))
    except InputError:
        return False
