"""A map's regions, with their names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ordinate._core.arrays import Floats, Ints
from ordinate._core.words import joined, percent, plural
from ordinate.diagnostics._fit import Fit
from ordinate.diagnostics._regions.finding import coarser_levels, find_groups
from ordinate.diagnostics._regions.naming import Describer, name_of
from ordinate.diagnostics._regions.sample import Sample, sample_of
from ordinate.diagnostics._regions.traits import table_traits
from ordinate.diagnostics._tables import aligned, coordinates

_TRAITS = ["region", "trait", "column", "inside", "outside", "strength"]
_MOST_PRINTED = 30


@dataclass(frozen=True, repr=False)
class Regions:
    """The groups of a map. `print` it for an answer in words.

    Attributes
    ----------
    labels : Series of int
        Each object's region, from 0 for the largest, or −1 for none.
    table : DataFrame
        A row for each region: `size`, `name`, `traits` with their sizes inside and outside, and the
        `central` object's id.
    traits : DataFrame
        A row for each trait of each `region`. `inside` and `outside` are its means, which for a
        level or a word are shares. `strength`, at most 1, is the share of objects inside that are
        as it says, less the share outside.
    along : DataFrame
        The traits that rise across the map: the share `r2` of each one's variance that a straight
        trend explains, and the place where it is highest.
    summary : str
    coarser : Regions or None
        The same regions, gathered into fewer.
    """

    labels: pd.Series
    table: pd.DataFrame
    traits: pd.DataFrame
    along: pd.DataFrame
    summary: str
    coarser: "Regions | None" = None

    @property
    def levels(self) -> list["Regions"]:
        """From the coarsest regions to these."""
        return [*(self.coarser.levels if self.coarser else ()), self]

    @property
    def names(self) -> pd.Series:
        """The name of each object's region, or a missing value."""
        return self.labels.map(self.table["name"])

    def __repr__(self) -> str:
        rows = self.table[["size", "name"]][:_MOST_PRINTED].itertuples()
        return "\n".join([self.summary, *(f"{k:4} {size:9,}  {name}" for k, size, name in rows)])


def regions(fitted: Any, X: Any = None, *, about: Any = None) -> Regions:
    """Find the map's groups that also stand apart in the dissimilarities, and name them.

    A region is named by what sets it apart: columns of a table, indicator species or telling
    words, and else by its most central object. There are no p-values, since the regions come from
    the same data. Above 4,000 objects, regions and traits are those of a sample, and each other
    object goes with its nearest on the map.

    Parameters
    ----------
    fitted : fitted estimator
    X : optional
        What it was fitted on. A map does not keep precomputed dissimilarities, which the check
        needs, nor texts, whose words are otherwise estimated, nor the units before `prepare`.
    about : DataFrame or Series, optional
        Further columns to name the regions by, such as the texts behind embeddings. They are
        matched by id, and have no say in what the regions are.
    """
    fit = Fit.of(fitted)
    frame = coordinates(fitted)
    points = frame.to_numpy() / (np.ptp(frame.to_numpy()) or 1)
    sample = sample_of(fit, points, X)
    # An object's id says more than the number of a column.
    rows, traits = (
        sample.rows,
        [] if sample.is_unnamed and fitted.ids_ is not None else sample.traits,
    )
    if about is not None:
        traits = table_traits(aligned(frame.index, about, "about").iloc[rows]) + traits
    describer = Describer(traits, len(rows))
    labels = _of_all(find_groups(points[rows], sample.dissimilarities), rows, points)
    gathered = coarser_levels(labels[rows], points[rows], sample.dissimilarities)
    along, found = describer.along(frame.iloc[rows]), None
    for level in [*(np.append(to, -1)[labels] for to in reversed(gathered)), labels]:
        level = _by_size(level)
        tables = _tables(level, frame, sample, describer)
        summary = _summary(level, along, sample.lone)
        found = Regions(
            pd.Series(level, frame.index, name="region"), *tables, along, summary, found
        )
    assert found is not None
    return found


def _of_all(labels: Ints, rows: Ints, points: Floats) -> Ints:
    """An object outside the sample goes with the nearest in it, unless that is out of reach."""
    everyone = np.full(len(points), -1)
    if len(rows) < len(points) and (is_in := labels >= 0).any():
        tree = KDTree(points[rows[is_in]])
        gaps, nearest = tree.query(points)
        reach = tree.query(tree.data, [min(10, tree.n)])[0][:, 0]
        is_near = gaps <= 3 * np.maximum(reach, reach.mean())[nearest]
        everyone[is_near] = labels[is_in][nearest[is_near]]
    everyone[rows] = labels
    return _by_size(everyone)


def _by_size(labels: Ints) -> Ints:
    order = (
        pd.Series(labels[labels >= 0])
        .value_counts(sort=False)
        .sort_values(ascending=False, kind="stable")
    )
    return order.index.get_indexer(labels)


def _tables(
    labels: Ints, frame: pd.DataFrame, sample: Sample, describer: Describer
) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows, traits = [], []
    for region, size in enumerate(np.bincount(labels[labels >= 0])):
        is_in = labels[sample.rows] == region
        at, marks = np.flatnonzero(is_in), describer.marks(is_in)
        centre = at[(is_in.astype(np.float32) @ sample.dissimilarities)[at].argmin()]
        central = frame.index[sample.rows[centre]]
        called = f"object {central}" if str(central).isdigit() else central
        if isinstance(frame.index, pd.RangeIndex) and sample.strings is not None:
            called = sample.strings[centre]
        told = "; ".join(map(str, marks))
        rows.append([size, name_of(marks, is_in), told, central, f"around {called}"])
        traits += [
            [region, m.text, m.trait.column.name, m.inside, m.outside, m.strength] for m in marks
        ]
    table = pd.DataFrame(rows, columns=["size", "name", "traits", "central", "else"])
    names, around = table["name"], table.pop("else")
    if len(table):
        names = names.mask(names.duplicated(keep=False), names + ", " + around)
        names = names.mask(table["name"] == "", around)
        table["name"] = names.mask(names.duplicated(), names + " (" + table.index.astype(str) + ")")
    return table.rename_axis("region"), pd.DataFrame(traits, columns=_TRAITS)


def _summary(labels: Ints, along: pd.DataFrame, lone: list[str]) -> str:
    if labels.max() >= 0:
        return (
            f"The map has {plural(int(labels.max()) + 1, 'region')} that also stand apart in the "
            f"dissimilarities. They hold {percent((labels >= 0).mean())} of the objects."
        )
    said = "The map has no regions: no group on it stands clearly apart in the dissimilarities."
    if lone:
        said += (
            f" It may be cut into slices by {joined(lone)}, to which no other column is related."
        )
    if len(along):
        pairs = along[["column", "trait"]].to_numpy()
        names = dict.fromkeys(column if column in trait else trait for column, trait in pairs)
        said += f" What changes most along it: {joined(list(names)[:5])}."
    return said
