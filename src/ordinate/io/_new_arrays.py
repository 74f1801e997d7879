"""New objects that come as arrays, dense or sparse, with their columns put in the map's order."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Ints
from ordinate._core.errors import InputError, listing
from ordinate._core.words import plural
from ordinate._inputs.dataset import Dataset
from ordinate._inputs.ids import Matcher
from ordinate.io._request import Request, Run
from ordinate.io._tables.labels import are_placeholders, numbered

_FIRST_INDEX = "Index {} was taken to be the map's first feature."


def array_runs(
    parts: Iterable[Dataset], wanted: Sequence[str] | None, width: int, request: Request
) -> Iterator[Run]:
    done = 0
    for part in parts:
        is_sparse, n = sparse.issparse(part.data), len(part.ids)
        values: Any = part.data if is_sparse else part.data.to_numpy()
        if (at := _positions(part, wanted, width or values.shape[1], request)) is not None:
            zeros = (sparse.csr_array if is_sparse else np.zeros)((n, 1))  # Column −1.
            values = (sparse.hstack if is_sparse else np.hstack)([values, zeros])[:, at]
        ids = numbered(n, done) if part.id_column is None else part.ids
        yield Run(request.ids_for(ids, done), values, done + np.arange(n) + 1, {})
        done += n


def _positions(
    part: Dataset, wanted: Sequence[str] | None, width: int, request: Request
) -> Ints | None:
    """The column of each of the map's features, or −1 for zeros. None if they are in place."""
    names, n_given = part.feature_names, part.data.shape[1]
    is_indexed = request.fills_zeros and not (wanted and all(map(str.isdigit, wanted)))
    indices = numbered(width, after=-1 if names[:1] == ["0"] else 0) if is_indexed else []
    if is_indexed and set(names) <= set(indices):  # LIBSVM, for a map of another format.
        if _FIRST_INDEX.format(1) in request.notes and indices[0] == "0":
            raise InputError("Its indices turn out to count from 0, so earlier rows were misread.")
        request.note(_FIRST_INDEX.format(indices[0]))
        wanted = indices
    at = Matcher(names).positions(wanted or ())
    n_lacking = int((at < 0).sum())
    # Vectors of another length are in another space, and not the map's with some more columns.
    is_unnamed = names[:1] == ["V1"] and are_placeholders(names) and n_given != width
    if n_lacking < len(at) and (request.fills_zeros or not (n_lacking or is_unnamed)):
        n_novel = n_given - len(at) + n_lacking
        if not are_placeholders(names):
            note_zeros(n_lacking, n_novel, request)
        elif n_novel:  # LIBSVM's width changes with each run of lines, and so would the counts.
            request.note("Left out the features that are not on the map.")
        return at
    if wanted and not (are_placeholders(names) or are_placeholders(wanted)):
        lacking = listing([wanted[j] for j in np.flatnonzero(at < 0).tolist()], 10)
        raise InputError(
            f"It has no column for {plural(n_lacking, 'feature')} of the map: {lacking}."
        )
    if n_given != width:
        raise InputError(f"The map takes {plural(width, 'column')}, and this has {n_given:,}.")
    return None


def note_zeros(n_absent: int, n_novel: int, request: Request) -> None:
    if n_absent:
        request.note(f"It lacks {plural(n_absent, 'feature')} of the map, taken to be 0.")
    if n_novel:
        request.note(f"Left out, for not being on the map: {plural(n_novel, 'feature')}.")
