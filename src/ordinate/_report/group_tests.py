"""The tests on the dissimilarities in the report."""

import pandas as pd

from ordinate._core.errors import InputError
from ordinate._report.blocks import Panel, TextTable
from ordinate.plot._colors import level_name

_TERMS = {"df": "df", "r2": "R²", "f": "F", "p_value": "p", "n": "Objects"}
_PAIRS = {"first": "Group", "second": "Against", "r2": "R²", "f": "F", "p_value": "p"}
_CREDIT = {
    "terms": "a term adds to those above it",
    "margin": "a term adds to all the others",
    "model": "the terms explain together",
}
_SHARE = (
    "R² is the share of the variation in the dissimilarities that {}. It does not depend on the "
    "map, and is the figure to quote."
)
# By argument: the title, the function that makes the table, its columns and its caption.
_KINDS = {
    "permanova": ("PERMANOVA", "permanova", _TERMS, _SHARE),
    "pairwise": (
        "Pairs of groups",
        "pairwise_permanova",
        _PAIRS | {"p_adjusted": "Adjusted p"},
        "A PERMANOVA of each two groups alone. Quote the adjusted p, which allows for the number "
        "of pairs by Holm's method.",
    ),
    "permdisp": (
        "PERMDISP",
        "permdisp",
        _TERMS,
        "Whether groups differ in their spread about their centres. If they do, PERMANOVA may be "
        "responding to that, and not to a difference between the centres.",
    ),
    "dbrda": ("The map's variables (dbRDA)", "permanova", _TERMS, _SHARE),
}


def test_panels(**tables: pd.DataFrame | None) -> list[Panel]:
    panels = []
    for name, table in tables.items():
        if table is None:
            continue
        title, function, columns, caption = _KINDS[name]
        if not isinstance(table, pd.DataFrame) or not columns.keys() <= set(table.columns):
            raise InputError(f"{name} must be the result of diagnostics.{function}.")
        columns = columns | ({"permuted": "Permuted"} if "permuted" in table else {})
        shown = table[list(columns)].rename(columns=columns)
        if name == "pairwise":  # Groups that are numbers must not be rounded.
            shown[["Group", "Against"]] = table[["first", "second"]].map(level_name).to_numpy()
        if name != "pairwise" or table.index.name == "term":
            shown = shown.rename_axis("Term").reset_index()
        caption = caption.format(_CREDIT[table.attrs.get("by", "terms")])
        panels.append(Panel(title, caption, table=TextTable.of(shown)))
    return panels
