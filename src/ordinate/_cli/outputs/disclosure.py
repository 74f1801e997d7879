"""What a report, which is made to be sent on, tells of the input."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from scipy import sparse

from ordinate._cli.inputs import Given
from ordinate._core.errors import InputError, listing

_QUOTE = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_QUOTED = re.compile(rf"(?<![\w=])(?:{_QUOTE})(?!\w)")
_SOURCE = re.compile(rf"\b(?:in column|Read sheet) ({_QUOTE})")
_MOST_NAMED = 100


def with_shown(given: Given, names: Sequence[str]) -> Given:
    """With the columns of `--show` among its metadata. A feature stays a feature."""
    dataset = given.dataset
    table = dataset.metadata.iloc[:, :0] if given.metadata is None else given.metadata
    offered = dict(dataset.metadata.items())
    if sparse.issparse(dataset.data):
        for j in (j for j, name in enumerate(dataset.feature_names) if name in names):
            offered[dataset.feature_names[j]] = pd.Series(dataset.data[:, [j]].toarray().ravel())
    elif dataset.kind == "features":
        offered |= dataset.data.items()
    elif dataset.kind == "strings" and isinstance(dataset.column, str):
        offered[dataset.column] = pd.Series(dataset.data)
    for name in [name for name in names if name not in table and name != dataset.id_column]:
        if name not in offered:
            known = listing([*table, *(each for each in offered if each not in table)], 12)
            others = f" There is {known}." if known else ""
            raise InputError(f"--show names {name!r}, which is no column.{others}")
        table = table.copy()
        table[name] = offered[name].array
    return replace(given, metadata=table if table.shape[1] else None)


def redacted(messages: Sequence[str], given: Given) -> list[str]:
    """Messages about the files, without the cells and names that the page does not hold anyway."""
    dataset = given.dataset
    shown = {*dataset.ids, *(dataset.subjects or ())}
    shown.update(given.metadata if given.metadata is not None else ())
    shown.update(dataset.feature_names)
    shown.update(ast.literal_eval(name) for name in _SOURCE.findall(" ".join(messages)))

    def hide(quoted: re.Match[str]) -> str:
        try:
            return quoted[0] if ast.literal_eval(quoted[0]) in shown else "[…]"
        except (SyntaxError, ValueError):
            return "[…]"

    return [re.sub(r"(\[…\], )+\[…\]", "[…]", _QUOTED.sub(hide, each)) for each in messages]


def contents(path: str, given: Given, regions: Any) -> str:
    """What the page holds. `regions` are those that it shows, if any."""
    dataset, shown = given.dataset, [] if given.metadata is None else list(given.metadata)
    ids = "the ids" + (f" (column {dataset.id_column!r})" if dataset.id_column else "")
    if dataset.kind == "strings" and dataset.ids == dataset.data:
        ids = "the strings themselves"
    columns = f"the column{'s' * (len(shown) > 1)} {listing(shown, _MOST_NAMED)}"
    sentence = f"{path} holds {ids}, the coordinates and {columns if shown else 'no other column'}."
    if any(name not in shown for name in dataset.metadata):
        sentence += " --show adds a column."
    if regions is None or not len(regions.table):
        return sentence
    sentence += " It also holds each object's region"
    if summed := _summed_up(regions):
        what = "the strings' words" if dataset.kind == "strings" else listing(summed, _MOST_NAMED)
        sentence += f", and sums up {what} by region, which can tell a member's values"
    return f"{sentence}. --no-regions leaves the regions out."


def _summed_up(regions: Any) -> list[str]:
    """The page lists the traits of the finest regions. Of coarser ones it has only the names."""
    columns = list(regions.traits["column"])
    for level in regions.levels:
        traits = level.traits[["region", "trait", "column"]].to_numpy()
        columns += [column for at, trait, column in traits if trait in level.table["name"][at]]
    return list(dict.fromkeys(columns))
