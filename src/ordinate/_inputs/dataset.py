"""What reading a file gives."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from scipy import sparse

from ordinate._core.errors import InputError
from ordinate._inputs.anndata import without_anndata
from ordinate._inputs.objects import Objects, as_pandas, object_array

PAIRWISE = ("dissimilarity", "similarity")


@dataclass(frozen=True, eq=False)
class Dataset:
    """The objects in a file. Every estimator takes it as `X`.

    Attributes
    ----------
    ids : list of str
        One for each object, in the file's order. Unlabelled rows are numbered from 1, and strings
        without ids stand for themselves.
    data : DataFrame, array or list of str
        Features are a DataFrame of the columns of numbers, indexed by id. One that has prices
        or stray words is there as text. Strings are a list. Dissimilarities and
        similarities are a square or condensed array, with NaN for a missing pair. A list of few
        of the pairs of over 3,000 objects, read with `absent="missing"`, is a sparse matrix.
    kind : {"dissimilarity", "similarity", "features", "strings"}
    metadata : DataFrame
        The text columns and those set aside, with one row for each object.
    notes : list of str
        What was read, and anything that was skipped or mended.
    id_column, column : str or None
        The names of the columns that gave the ids and the strings. Joined columns are a list.
    transposed : bool
        Whether the objects were the columns of the file.
    subjects : list of str or None
        From `read_subjects`, whose `data` has a matrix for each of these.
    table : DataFrame or None
        A table's columns of every kind, as they were written. `metric="auto"` chooses among them.
    roles : dict
        The roles that the file or the options of reading gave to some of those columns.
    is_abundance : bool
        Whether the file's format is one for abundances.
    fault : str or None
        Why `data` will not do for a metric of numbers, with the line of the first bad cell.
    columns : list of str or None
        The names of features that are a sparse array, as those of sparse formats are.
    """

    ids: list[str] = field(repr=False)
    data: Any = field(repr=False)
    kind: str
    metadata: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    notes: list[str] = field(default_factory=list)
    id_column: str | None = None
    column: str | list[str] | None = None
    transposed: bool = False
    subjects: list[str] | None = field(default=None, repr=False)
    table: pd.DataFrame | None = field(default=None, repr=False)
    roles: dict[str, str] = field(default_factory=dict, repr=False)
    is_abundance: bool = False
    fault: str | None = None
    columns: list[str] | None = field(default=None, repr=False)

    @property
    def frame(self) -> Any:
        """`data`, with sparse features as a dense DataFrame."""
        is_sparse = self.kind == "features" and sparse.issparse(self.data)
        return as_pandas(unpacked(self)) if is_sparse else self.data

    @property
    def feature_names(self) -> list[str]:
        """Empty unless the data are features that have names."""
        is_frame = isinstance(self.data, pd.DataFrame)
        return list(map(str, self.data.columns)) if is_frame else self.columns or []


def table_in(X: Any) -> pd.DataFrame | None:
    """The columns of a frame, or of a file's table."""
    table = X.table if isinstance(X, Dataset) else as_pandas(X)
    return table if isinstance(table, pd.DataFrame) else None


def column_in(X: Any, name: Any) -> pd.Series | None:
    """A file's metadata come first, since they have the types that a reader expects."""
    for table in (X.metadata if isinstance(X, Dataset) else None, table_in(X)):
        if table is not None and list(table.columns).count(name) == 1:
            return table[name]
    return None


def without_columns(X: Any, names: list[Any]) -> Any:
    """`X` is a frame, or a file's table."""
    if not isinstance(X, Dataset):
        return as_pandas(X).drop(columns=names)
    assert X.table is not None
    data, table = (each.drop(columns=names, errors="ignore") for each in (X.data, X.table))
    roles = {name: role for name, role in X.roles.items() if name not in names}
    return replace(X, data=data, table=table, roles=roles)


def unpacked(X: Any) -> Any:
    """A dataset's features or strings, or an AnnData's, with their ids. Others are left alone."""
    if not isinstance(X, Dataset) or X.kind in PAIRWISE:
        return without_anndata(X)
    if sparse.issparse(X.data):
        return Objects(X.data, object_array(X.ids), X.columns and object_array(X.columns))
    if X.fault is not None:
        raise InputError(X.fault)
    if X.kind == "strings" and X.ids != X.data:
        return pd.Series(X.data, pd.Index(X.ids, dtype=object), dtype=object)
    return X.data
