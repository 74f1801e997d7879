"""A fitted map as the known records: what it kept of its objects, and new ones in the same form."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.errors import InputError, listing, warn
from ordinate._inputs.objects import Objects, object_array
from ordinate._map.mapper import Mapper, everyone_in
from ordinate._matching.lists import as_table
from ordinate._metrics.coding import GroupCoding, TextCoding
from ordinate._metrics.encoder import joined_text
from ordinate._metrics.features import select_columns


class Kept:
    """`table` has the map's objects: its strings, or else its features as it coded them."""

    def __init__(self, fitted: Mapper) -> None:
        self._reference = reference = everyone_in(fitted)
        items = reference.objects.items
        if reference.kind not in ("strings", "features") or sparse.issparse(items):
            raise InputError("This map kept no records to match. Give the table itself.")
        self.table = self._as_table(items, reference.objects.ids)
        columns = reference.encoder.columns if reference.encoder else []
        if lost := [each.name for each in columns if each.role == "id"]:
            warn(f"The map kept nothing of {listing(lost)}. The table itself may match better.")

    def like(self, new: Any) -> pd.DataFrame:
        table = as_table(new, "new")
        if self._reference.metric.kind == "strings":
            encoder = self._reference.encoder
            if encoder and encoder.columns and table.shape[1] > 1:
                table = select_columns(
                    table, Objects(None, None, [each.name for each in encoder.features])
                )
            return self._as_table(joined_text(pd.DataFrame(table)), table.index)
        is_text = self._reference.kind == "strings"
        given = joined_text(table) if is_text else new
        return self._as_table(self._reference.read(given).items, table.index)

    def _as_table(self, items: Any, ids: Any) -> pd.DataFrame:
        reference, encoder = self._reference, self._reference.encoder
        if items.ndim == 1:
            return pd.DataFrame({"string": items}, ids)
        if encoder is None or encoder.codings is None:
            names = reference.objects.columns
            names = [f"V{j + 1}" for j in range(items.shape[1])] if names is None else names
            return pd.DataFrame(items, ids, list(map(str, names)))
        columns, at = {}, 0
        for column, coding in zip(encoder.features, encoder.codings, strict=True):
            width = coding.vocabulary.axes.shape[1] + 1 if isinstance(coding, TextCoding) else 1
            if isinstance(coding, GroupCoding):  # Its words, and a last one for any other.
                codes = np.nan_to_num(np.rint(items[:, at] / (coding.weight or 1)), nan=-2)
                words = object_array(
                    [*sorted(column.levels, key=column.levels.__getitem__), None, "other"]
                )
                columns[column.name] = words[codes.astype(np.intp)]
            else:
                for k in range(width):
                    columns[column.name + f" {k + 1}" * (width > 1)] = items[:, at + k]
            at += width
        return pd.DataFrame(columns, ids)
