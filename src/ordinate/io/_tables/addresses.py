"""E-mail addresses and phone numbers. Ids go into every output, so these are ids only by `--id`."""

import re
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from ordinate._inputs.cells import matches
from ordinate._inputs.dataset import Dataset

_ADDRESS = r"[^\s@]@[^\s@]+\.\pL{2,}"
_IMAGE = r"@\dx\.\pL{3,4}$"  # Such as logo@2x.png.
_PERSONAL_NAME = re.compile(
    r"(?i)(?:.*[ _.-])?(?:(?:tele|cell|mobile)?phone|mobile|tel|ssn|social security|iban|passport"
    r"|(?:credit[ _]?)?card)(?:[ _.-]?(?:no\.?|nr\.?|num|number))?"
)
_PERSONAL = r"^(?:\+\d[\d ().-]{8,}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}|\d{3}-\d\d-\d{4})$"
_SAMPLE = 2000


def are_addresses(cells: pa.Array) -> bool:
    """Whether many cells hold one, also as in `Ann <ann@example.org>`."""
    cells = cells[:: 1 + len(cells) // _SAMPLE]
    found, images = matches(cells, _ADDRESS).sum(), matches(cells, _IMAGE).sum()
    return bool(10 * (found - images) > len(cells))


def are_personal_numbers(name: str, cells: pa.Array) -> bool:
    """Whether a column is of phones, or of numbers as private as those."""
    cells = cells[:100]
    pattern = r"(?:\d\D{0,2}){7}" if _PERSONAL_NAME.fullmatch(name) else _PERSONAL
    return bool(2 * matches(cells, pattern).sum() > len(cells))


def address_column(dataset: Dataset) -> str | None:
    """The column that would have given the ids, had it not held addresses."""
    if dataset.id_column is not None:
        return None
    for name, column in dataset.metadata.select_dtypes(["object", "string"]).items():
        is_key = column.notna().all() and 4 * column.nunique() > 3 * len(column)
        if is_key and are_addresses(pa.array(column.to_numpy(object), pa.string())):
            return str(name)
    return None


def by_address(dataset: Dataset) -> Dataset:
    """With those addresses as its ids, to match it with another file."""
    if (name := address_column(dataset)) is None:
        return dataset
    ids = dataset.metadata[name].tolist()
    index = pd.Index(ids, name=name)
    data = dataset.data.set_axis(index) if isinstance(dataset.data, pd.DataFrame) else dataset.data
    return replace(dataset, ids=ids, data=data, id_column=name)
