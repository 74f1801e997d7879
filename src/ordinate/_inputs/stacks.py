"""Input that holds the data of several subjects."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Ints
from ordinate._core.errors import InputError, listing
from ordinate._inputs.ids import union_of
from ordinate._inputs.objects import object_array


def by_subject(X: Any) -> dict[Any, Any] | None:
    """Each subject's data by name, or by number from 0. None if `X` is that of one."""
    if isinstance(X, Mapping) and not sparse.issparse(X):
        return dict(X)
    if getattr(X, "subjects", None) is not None and hasattr(X, "ids"):  # Our Dataset.
        frames = (pd.DataFrame(matrix, X.ids, X.ids) for matrix in X.data)
        return dict(zip(X.subjects, frames, strict=True))
    is_list = isinstance(X, list | tuple) and len(X) and all(map(_is_table, X))
    return dict(enumerate(X)) if is_list or (isinstance(X, np.ndarray) and X.ndim == 3) else None


def _is_table(item: Any) -> bool:
    is_nested = isinstance(item, list | tuple) and len(item) and np.ndim(item[0]) == 1
    return bool(is_nested) or len(getattr(item, "shape", ())) == 2 or hasattr(item, "ids")


def united(ids: Mapping[Any, Any], counts: Mapping[Any, int]) -> tuple[Any, list[Ints]]:
    """The ids of all subjects' objects, and the places among them of each subject's own."""
    if not counts:
        raise InputError("There are no subjects.")
    unlabelled = [name for name, own in ids.items() if own is None]
    labelled = [pd.Index(list(map(str, own))) for own in ids.values() if own is not None]
    is_alike = len(set(counts.values())) == 1 and all(own.equals(labelled[0]) for own in labelled)
    if is_alike:
        first = next((own for own in ids.values() if own is not None), None)
        return first, [np.arange(count) for count in counts.values()]
    if unlabelled:
        raise InputError(
            f"The subjects do not all have the same objects, and those of subject "
            f"{listing(unlabelled)} have no labels to match them by."
        )
    for name, own in zip(ids, labelled, strict=True):
        if own.has_duplicates:
            raise InputError(f"Subject {name} has {listing(own[own.duplicated()])} twice.")
    everyone, places = union_of(ids.values())
    return object_array(everyone), places
