"""What can be said of objects, in the user's own terms: amounts, levels, species and words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.words import percent
from ordinate._inputs.columns import MEASURED, Cells, Column
from ordinate._inputs.objects import Objects
from ordinate._inputs.roles import find_column, with_gap_codes
from ordinate._metrics.coding import GroupCoding, TextCoding
from ordinate._metrics.communities import COMMUNITY_METRICS
from ordinate._metrics.encoder import Encoder, joined_text
from ordinate._metrics.texts import Vocabulary
from ordinate._metrics.unifrac import TREE_METRICS
from ordinate._pairs.reference import Reference

FEWEST_ALIKE = 3  # What fewer objects have is no summary, and would give their values away.
_MOST = 2000  # Of the columns of a wide table, and of the words of a text.
_OF_ABUNDANCES = (
    "braycurtis",
    "jaccard",
    "dice",
    "jensenshannon",
    *COMMUNITY_METRICS,
    *TREE_METRICS,
)
_FEW_VALUES, _NARROW = 12, 200


class Trait(NamedTuple):
    """`values` has a number for each object, and NaN for a gap.

    `kind` is the column's role, or "species". A group's level and a text's word are each a trait of
    their own: `word`, with the values 1 and 0. `place` is the column's among the metric's.
    """

    column: Column
    kind: str
    values: Floats
    word: str = ""
    place: int | None = None
    is_estimate: bool = False

    @property
    def has_sides(self) -> bool:
        """Whether having little of it is worth saying."""
        return self.kind in ("quantity", "date", "ordered")

    def said(self, side: str) -> str:
        """`side` is "high", "low" or "medium"."""
        if self.kind == "date":
            side = {"high": "late", "low": "early"}.get(side, "middle")
        if self.kind == "group":
            return f"{self.column.name} {self.word}"
        return f"{side} {self.column.name}" if self.has_sides else self.word or self.column.name

    def shown(self, mean: float) -> str:
        if self.word:
            return "about " * self.is_estimate + percent(mean)
        if self.kind == "date":
            return str(np.datetime64(round(mean), "D"))
        if words := self.column.level_names():
            return words[min(words, key=lambda rank: abs(rank - mean))]
        return f"{mean:,.0f}" if 100 <= abs(mean) < 1e12 else f"{mean:.3g}"


def own_traits(reference: Reference, objects: Objects, raw: Any, is_coded: bool) -> list[Trait]:
    """Of the columns that shaped the map. `raw` has the same objects' cells, if they are at hand.

    `objects` are still as the encoder coded them if `is_coded`, and else have been prepared.
    """
    encoder, items = reference.encoder, objects.items
    if encoder and encoder.vocabulary:
        column = Column(", ".join(each.name for each in encoder.features) or "text", "text")
        texts = None if raw is None else joined_text(raw)
        return list(_words(column, encoder.vocabulary, texts, items[:, :-1]))
    if encoder and encoder.codings and is_coded:
        return list(_decoded(encoder, items, raw))
    if items.ndim != 2:
        return []
    names = objects.columns
    if items.dtype.kind not in "biuf":
        return table_traits(pd.DataFrame(items, columns=names))
    places = np.arange(items.shape[1])
    if len(places) > _MOST:
        sizes = (items != 0).sum(axis=0) if sparse.issparse(items) else np.nanstd(items, axis=0)
        places = np.sort(np.argsort(-np.asarray(sizes).ravel(), kind="stable")[:_MOST])
    table = items[:, places].toarray() if sparse.issparse(items) else items[:, places]
    kind = "species" if reference.metric_name in _OF_ABUNDANCES else "quantity"
    columns = (
        encoder.features
        if encoder and len(encoder.used) == items.shape[1]
        else [
            Column(f"column {j}" if names is None else str(names[j]), kind)
            for j in range(items.shape[1])
        ]
    )
    return [
        Trait(columns[j], kind, values, place=j) for j, values in zip(places, table.T, strict=True)
    ]


def table_traits(table: pd.DataFrame) -> list[Trait]:
    """Of any table. A column of labels is welcome here, since it shapes nothing."""
    traits: list[Trait] = []
    for _, series in table.items():
        cells = Cells(series)
        if (column := find_column(cells)).role == "label":
            column = find_column(cells, "group")
        if column.role == "text":
            texts = joined_text(series.to_frame())
            traits += _words(column, Vocabulary.of(texts, 1), texts, None)
        elif column.role in MEASURED:
            column, values = column.spelled_as(cells), column.values(cells, is_new=False)
            traits += _of_column(*with_gap_codes(column, values))
    return traits


def _decoded(encoder: Encoder, items: Floats, raw: Any) -> Iterator[Trait]:
    at = 0
    for k, (column, coding) in enumerate(zip(encoder.features, encoder.codings or (), strict=True)):
        width, values = 1, items[:, at]
        if isinstance(coding, TextCoding):
            width = coding.vocabulary.axes.shape[1] + 1
            texts = None if raw is None else joined_text(raw.iloc[:, [k]])
            vectors = np.nan_to_num(items[:, at : at + width - 1]) / coding.factor
            yield from _words(column, coding.vocabulary, texts, vectors)
        elif isinstance(coding, GroupCoding):
            yield from _of_column(column, np.rint(values / coding.weight), at)
        else:
            values = coding.centre + coding.spread * np.sinh(values / coding.factor)
            yield from _of_column(column, values, at)
        at += width


def _of_column(column: Column, values: Floats, place: int | None = None) -> Iterator[Trait]:
    if column.role != "group":
        yield Trait(column, column.role, values, place=place)
        return
    words, counts = column.level_names(), pd.Series(values).value_counts()
    for code in counts.index[counts >= FEWEST_ALIKE][:_NARROW]:
        has = np.where(np.isnan(values), np.nan, values == code)
        yield Trait(column, "group", has, words[code], place)


def _words(column: Column, vocabulary: Vocabulary, texts: Any, vectors: Any) -> Iterable[Trait]:
    """Without the texts, their vectors tell roughly which words they held."""
    common = np.argsort(vocabulary.idf, kind="stable")[:_MOST]
    if texts is None:
        # A word's weight says how many texts held it. They are taken to be those nearest its axis.
        counts = np.rint(np.exp(1 - vocabulary.idf[common]) * (len(vectors) + 1) - 1)
        common, counts = common[counts >= FEWEST_ALIKE], counts[counts >= FEWEST_ALIKE]
        has = counts > (vocabulary.axes[common] @ -vectors.T).argsort().argsort().T
    else:
        has = vocabulary.weighted(texts)[:, common].toarray() > 0
    return (
        Trait(column, "text", values, vocabulary.words[at], None, texts is None)
        for at, values in zip(common, has.T, strict=True)
        if values.sum() >= FEWEST_ALIKE and not vocabulary.words[at].isdigit()
    )


def as_table(traits: Sequence[Trait], n: int) -> Floats:
    """Objects × traits, with the traits' means in the gaps, and standardised."""
    table = np.array([trait.values for trait in traits], float).reshape(-1, n).T
    is_known = np.isfinite(table)
    table[~is_known] = 0
    table -= is_known * (table.sum(axis=0) / np.maximum(is_known.sum(axis=0), 1))
    return table / np.where(np.ptp(table, axis=0) > 0, table.std(axis=0), np.inf)


def lone_steps(traits: Sequence[Trait], n: int) -> Ints:
    """The places of columns with a few values that have nothing to do with any other column.

    Such a column cuts any cloud into slices, which are no groups.
    """
    if not 1 < len(traits) <= _NARROW or traits[0].kind == "species":
        return np.empty(0, int)
    places = np.array([-1 if trait.place is None else trait.place for trait in traits])
    table = as_table(traits, n)
    is_related = np.abs(table.T @ table / n) > min(0.45, max(0.15, 4 / n**0.5))
    is_tied = (is_related & (places[:, None] != places)).any(axis=1)
    is_smooth = [len(np.unique(trait.values)) > min(_FEW_VALUES, n / 4) for trait in traits]
    lone = np.setdiff1d(places, [-1, *places[is_tied | is_smooth]])
    return lone if len(set(places)) > 1 else lone[:0]
