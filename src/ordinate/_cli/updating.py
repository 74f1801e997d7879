"""Adding the objects of a file to a saved map."""

import sys
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._cli import streaming
from ordinate._cli.console import Console
from ordinate._cli.options import FileOptions
from ordinate._cli.outputs.arrivals import NewGroups, Pictures, flag_sentence
from ordinate._core.archive import write_archive
from ordinate._core.errors import InputError
from ordinate._core.files import together
from ordinate._core.streams import until_closed
from ordinate._core.words import plural
from ordinate._inputs.dataset import PAIRWISE
from ordinate._inputs.objects import Objects, object_array
from ordinate._loading import load_with_notes
from ordinate._map.mapper import parts_of
from ordinate._pairs.joining import numbers_clash
from ordinate.io import read, write
from ordinate.io._new_objects import Expected

_MOST_NAMED = 5


def run_update(
    saved: str,
    source: str,
    file: FileOptions,
    save: str,
    output: str,
    pictures: Pictures,
    raw_ids: bool,
    n_jobs: int | None,
    speaker: Console,
) -> None:
    fitted, notes = load_with_notes(saved)
    expected = streaming.made_ready(fitted, notes, saved, n_jobs)
    if hasattr(parts_of(fitted).estimator, "coefficients_"):
        raise InputError("A map of variables grows only in Python: partial_fit(X, variables=Z).")
    grow, old = fitted.partial_fit, pd.Index(list(map(str, streaming.written_ids(fitted))))
    with speaker.progress():
        if expected.kind in PAIRWISE:
            X, names = _whole_matrix(source, expected, file, speaker)
        else:
            X, names = _new_objects(source, fitted, old, expected, file, speaker)
        if names is not None and fitted.ids_ is None and not names.isin(old).any():
            fitted.ids_ = object_array(old)
        try:
            judged = fitted.place(X)
        except InputError:  # The update says what is wrong with X. Novelty is not essential to it.
            judged = None
        if judged is not None and expected.kind in PAIRWISE:
            judged = judged[~judged.index.astype(str).isin(old)]
        said = [] if judged is None else [flag_sentence(fitted, judged.flagged.sum(), len(judged))]
        (new_groups := NewGroups(fitted)).count(X)
        grow(X)

    ids = pd.Index(list(map(str, streaming.written_ids(fitted))))
    rows = np.arange(len(old), len(ids))
    if names is not None and expected.kind not in PAIRWISE and fitted.ids_ is not None:
        rows = pd.Series(range(len(ids)), ids)[names].to_numpy()
    replaced = len(rows) - (added := len(ids) - len(old))
    also = f" and replaced {replaced:,} whose id was known" * bool(replaced)
    said = [f"Added {plural(added, 'object')}{also}. The map now has {len(ids):,}.", *said]
    said.append(_move_sentence(pd.Series(fitted.moves_, old).dropna()))
    new = pd.DataFrame(fitted.embedding_[rows], ids[rows], fitted.get_feature_names_out())
    if judged is not None and len(judged) == len(new):
        new = new.assign(novelty=judged.novelty.array, flagged=judged.flagged.array)
    with together():
        write_archive(save, fitted, notes)
        pictures.of_update(fitted, ids, rows, new, X if expected.kind in PAIRWISE else None, said)
        with until_closed(sys.stdout):
            write(output, ids, fitted.embedding_, raw_ids=raw_ids)
    for sentence in *said, *new_groups.sentences(), f"Saved it as {save}.":
        speaker.say(sentence)


def _whole_matrix(
    source: str, expected: Expected, file: FileOptions, speaker: Console
) -> tuple[Any, None]:
    try:
        dataset = read(source, kind=expected.kind, **file.given())
    except InputError as error:
        raise InputError(
            f"{error} A map of a matrix grows by the whole matrix, of old and new objects."
        ) from None
    for note in dataset.notes:
        speaker.note(note)
    return dataset, None


def _new_objects(
    source: str, fitted: Any, old: pd.Index, expected: Expected, file: FileOptions, speaker: Console
) -> tuple[Any, pd.Index | None]:
    """All the objects of a file, and their ids. Row numbers are none: they would replace others."""
    chunks = list(
        streaming.new_chunks(source, fitted, expected, on_note=speaker.note, **file.given())
    )
    if not chunks:
        raise InputError(f"There is no object to add in {source}.")
    ids, parts = [name for chunk in chunks for name in chunk.ids], [chunk.data for chunk in chunks]
    counts = any(ids == list(map(str, range(first, first + len(ids)))) for first in (0, 1))
    are_rows = not chunks[0].has_named_ids and (counts or numbers_clash(ids, old))
    names = None if are_rows else pd.Index(ids, dtype=object)
    if expected.kind == "strings":
        strings = [string for part in parts for string in part]
        if ids != strings:
            return pd.Series(strings, names, object), names
        strings = pd.Index(strings).difference(old, sort=False).tolist()  # Each is its own id.
        if not strings:
            raise InputError(f"Every string in {source} is on the map already.")
        names = None if fitted.ids_ is None else pd.Index(strings, dtype=object)
        return pd.Series(strings, names, object), names
    if sparse.issparse(parts[0]):
        return Objects(
            sparse.vstack(parts, "csr"), names if names is None else object_array(names)
        ), names
    table = pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    return table if names is None else table.set_axis(names), names


def _move_sentence(moves: pd.Series) -> str:
    if not moves.any():
        return "No old object moved."
    most = ", ".join(f"{name!r} ({move:.2g})" for name, move in moves.nlargest(_MOST_NAMED).items())
    return (
        f"The old objects moved by a median of {moves.median():.2g} radii of the map. Most: {most}."
    )
