"""What is given to be matched, as two tables with the same columns."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Ints
from ordinate._core.errors import InputError, listing, warn
from ordinate._inputs.columns import encodable
from ordinate._inputs.dataset import PAIRWISE, Dataset, unpacked
from ordinate._inputs.ids import Matcher
from ordinate._inputs.objects import as_pandas
from ordinate._matching.fields import is_row_key
from ordinate._metrics.encoder import joined_text

Names = str | Sequence[str]
_FILLERS = ("name", "code", "number", "no", "nr", "address")  # `zip` is `ZIP Code`.


def as_table(records: Any, what: str) -> pd.DataFrame:
    if isinstance(records, Dataset) and records.kind not in PAIRWISE:
        if records.table is None:
            records = unpacked(records)
        else:
            records = records.table.drop(columns=[records.id_column], errors="ignore")
    records = as_pandas(records)
    if isinstance(records, list | tuple | np.ndarray | pd.Series | pd.Index | pd.DataFrame):
        table = _framed(records).rename(columns=str)
        if not table.columns.is_unique:
            twice = table.columns[table.columns.duplicated()]
            raise InputError(f"{what} has more than one column named {listing(twice)}.")
        return table
    raise InputError(f"{what} must be a table or a list of strings, not {type(records).__name__}.")


class Pairing:
    """The `fields` to compare, by name. Each has its columns in the known list and in the new."""

    def __init__(
        self, known: pd.DataFrame, new: pd.DataFrame, columns: Mapping[Any, Names] | None
    ) -> None:
        self.fields: dict[str, tuple[list[str], list[str]]] = {}
        for one, other in (columns or {}).items():
            pair = _found(one, known, "known"), _found(other, new, "new")
            self.fields["+".join(pair[0])] = pair
        taken = [{name for pair in self.fields.values() for name in pair[k]} for k in (0, 1)]
        left = [name for name in known if name not in taken[0]]
        right = [name for name in new if name not in taken[1]]
        keys = {name for name in left if is_row_key(known[name])}
        keys |= {name for name in right if new is not known and is_row_key(new[name])}
        if known.shape[1] > 1 or new.shape[1] > 1:
            left, right = ([name for name in side if name not in keys] for side in (left, right))
        places = Matcher(right, any_case=True).positions(left)
        _pair_alike(left, right, places)
        if len(left) == len(right) == 1 and not self.fields:
            places[0] = 0
        self.fields |= {
            name: ([name], [right[at]]) for name, at in zip(left, places, strict=True) if at >= 0
        }
        left = [name for name in left if name not in self.fields]
        right = [name for at, name in enumerate(right) if at not in places]
        advice = "Pair them by `columns`, or by --pair KNOWN=NEW."
        if not self.fields and left and right:
            raise InputError(
                f"The known records have the columns {listing(left)}, and the new ones "
                f"{listing(right)}. {advice}"
            )
        if not self.fields:
            raise InputError("There is no column to compare. The rows' own ids are no evidence.")
        if left and right:
            warn(
                f"Not compared: {listing(left)} of the known records, and {listing(right)} of the "
                f"new. {advice}"
            )

    def of(self, table: pd.DataFrame, *, is_new: bool) -> pd.DataFrame:
        """A column for each field."""
        columns = {}
        for name, pair in self.fields.items():
            own = pair[is_new]
            columns[name] = table[own[0]].array if len(own) == 1 else joined_text(table[own])
        return _framed(columns, index=table.index, copy=False)


def _framed(data: Any, **options: Any) -> pd.DataFrame:
    try:
        return pd.DataFrame(data, **options)
    except UnicodeEncodeError:
        return encodable(pd.DataFrame(data, dtype=object, **options))


def _pair_alike(left: list[str], right: list[str], places: Ints) -> None:
    """Fill `places` for names that differ by a separator or a filler, and have no rival."""
    ours, theirs = _letters(left, np.flatnonzero(places >= 0)), _letters(right, places)
    pairs = [
        (i, j)
        for i, one in ours.items()
        for j, other in theirs.items()
        if one == other or any(one == other + word or other == one + word for word in _FILLERS)
    ]
    for i, j in pairs:
        if sum(i == a or j == b for a, b in pairs) == 1:
            places[i] = j


def _letters(names: list[str], taken: Ints) -> dict[int, str]:
    free = {at: re.sub(r"[\W_]", "", n.casefold()) for at, n in enumerate(names) if at not in taken}
    return {at: letters for at, letters in free.items() if letters}


def _found(names: Any, table: pd.DataFrame, side: str) -> list[str]:
    names = list(names) if isinstance(names, list | tuple) else [names]
    places = Matcher(table.columns, any_case=True).positions(names)
    if not names or places.min() < 0:
        lacking = [name for name, at in zip(names, places, strict=True) if at < 0]
        raise InputError(
            f"The {side} records have no column {listing(lacking)}. "
            f"They have {listing(table.columns, 12)}."
        )
    return list(table.columns[places])
