"""What a map remembers of a raw table or of texts, in order to read new objects as it read them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError
from ordinate._inputs.columns import Cells, Column
from ordinate._inputs.objects import Objects, as_pandas, object_array, row_labels
from ordinate._metrics.coding import Coding
from ordinate._metrics.features import dense, select_columns
from ordinate._metrics.strings import StringMetric
from ordinate._metrics.texts import Vocabulary

STRINGS = StringMetric("levenshtein", {})


@saved("encoder")
@dataclass(frozen=True)
class Encoder:
    """`metric` is the name of what was chosen, and `reason` why.

    `columns` are all those of the table, or none for a list of strings. Those at the places `used`
    shape the map. In a mixed one they have `codings` and `shares`. Texts have a `vocabulary`.
    """

    metric: str
    reason: str
    columns: list[Column] = field(default_factory=list)
    used: list[int] = field(default_factory=list)
    codings: list[Coding] | None = None
    shares: Floats | None = None
    vocabulary: Vocabulary | None = None

    @property
    def features(self) -> list[Column]:
        return [self.columns[j] for j in self.used]

    @property
    def takes_strings(self) -> bool:
        return self.metric in ("levenshtein", "tfidf")

    def __call__(self, X: Any, *, is_new: bool = True) -> Objects:
        """Objects as the metric takes them. Only new ones are warned of for odd cells."""
        X = as_pandas(X)
        if self.takes_strings and not (self.columns and isinstance(X, pd.DataFrame)):
            strings = STRINGS.read(X)
            return self.of_strings(strings.items, strings.ids)
        return self.of_features(self.features_in(X), is_new=is_new)

    def of_strings(self, strings: Any, ids: Any) -> Objects:
        STRINGS.check(objects := Objects(strings, ids))
        return objects if self.vocabulary is None else Objects(self.vocabulary(strings), ids)

    def of_features(self, table: pd.DataFrame, *, is_new: bool) -> Objects:
        """`table` has the columns that are `used`, and no others."""
        ids, features = row_labels(table), self.features
        if self.takes_strings:
            return self.of_strings(joined_text(table), ids)
        names = object_array([column.name for column in features])
        is_plain = self.codings is None and not any(column.gap_codes for column in features)
        if is_plain and all(isinstance(t, np.dtype) and t.kind in "iuf" for t in set(table.dtypes)):
            return Objects(table.to_numpy(), ids, names)
        blocks = []
        for k, (_, raw) in enumerate(table.items()):
            column, cells = features[k], Cells(raw)
            values: Any = cells if column.role == "text" else column.values(cells, is_new=is_new)
            blocks.append(values if self.codings is None else self.codings[k](values))
        items = np.column_stack(blocks)
        return Objects(items, ids, names if items.shape[1] == len(names) else None)

    def features_in(self, X: Any) -> pd.DataFrame:
        """By name, if the new table has names. Else it must have all columns, or all features."""
        if np.ndim(X) != 2:
            raise InputError("X must be a table of objects × columns, as in the fit.")
        names = [column.name for column in self.features]
        table = pd.DataFrame(dense(select_columns(X, Objects(None, None, names))))
        if table.shape[1] not in (len(self.columns), len(self.used)):
            # scikit-learn's checks ask for these words.
            raise InputError(
                f"X has {table.shape[1]} features, but transform is expecting {len(self.columns)} "
                "features as input."
            )
        return table if table.shape[1] == len(self.used) else table.iloc[:, self.used]


def joined_text(table: pd.DataFrame) -> Any:
    """Each row's text, from all the columns."""
    parts = [Cells(column) for _, column in table.items()]
    texts = [cells.by_row(object_array(cells.text.to_pylist()), "") for cells in parts]
    return (
        texts[0] if len(texts) == 1 else object_array(list(map(" ".join, zip(*texts, strict=True))))
    )
