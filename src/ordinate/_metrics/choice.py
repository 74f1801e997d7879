"""The choice of a metric for a raw table or a list of strings. It is made once, on all objects."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_choice, check_number
from ordinate._core.errors import InputError, listing, warn
from ordinate._inputs.columns import MEASURED, ROLES, Cells, Column
from ordinate._inputs.ids import Matcher
from ordinate._inputs.objects import Objects, object_array, row_labels
from ordinate._inputs.roles import (
    FEWEST_BESIDE_TEXT,
    as_group,
    find_column,
    is_about_sampling,
    is_far,
    is_prose,
    with_gap_codes,
)
from ordinate._metrics.coding import learn_codings
from ordinate._metrics.encoder import STRINGS, Encoder, joined_text
from ordinate._metrics.features import FeatureMetric, check_metric_params
from ordinate._metrics.incomplete import PairwiseMetric
from ordinate._metrics.metric import Metric
from ordinate._metrics.texts import Vocabulary
from ordinate._metrics.units import Numbers

_ASKED = "as asked"
_NUMBERS_A_WORD = 4  # With this many columns of numbers for each other one, those are few.


class Choice(NamedTuple):
    encoder: Encoder
    metric: Metric
    objects: Objects


def for_strings(X: Any, asked: str) -> Choice:
    """`asked` is "auto" or "tfidf"."""
    STRINGS.check(strings := STRINGS.read(X))
    if asked == "auto" and not (len(strings) and is_prose(_as_arrow(strings.items))):
        return Choice(Encoder("levenshtein", "the strings are short"), STRINGS, strings)
    reason = "the strings are sentences" if asked == "auto" else _ASKED
    # Fewer axes blur topics together, and more tell apart texts that differ only in wording.
    axes = int(np.clip(1.5 * len(strings) ** 0.5, 32, 100))
    encoder = Encoder("tfidf", reason, vocabulary=Vocabulary.of(strings.items, axes))
    return Choice(
        encoder, FeatureMetric("cosine", {}), encoder.of_strings(strings.items, strings.ids)
    )


def _as_arrow(strings: Any) -> pa.Array:
    """Half of a pair of surrogates, as a file name may hold, is no reason to stop."""
    try:
        return pa.array(strings, pa.large_string())
    except UnicodeEncodeError:
        return _as_arrow([each.encode(errors="replace").decode() for each in strings])


class RawTable:
    """A table's columns with their roles. `params` may hold `roles` and `importance`."""

    def __init__(self, frame: pd.DataFrame, params: Mapping[str, Any]) -> None:
        check_metric_params("chosen", dict(params), ("roles", "importance"))
        if not frame.size:
            raise InputError(f"The table has {len(frame)} rows and {frame.shape[1]} columns.")
        self.frame, self.cells = frame, [Cells(column) for _, column in frame.items()]
        self.stated, self.importance = (self._by_place(params, k) for k in ("roles", "importance"))
        for role in (role for role in self.stated.values() if not isinstance(role, list | tuple)):
            check_choice("A column's role", role, ROLES)
        for j, weight in self.importance.items():
            check_number(
                f"The importance of {self.cells[j].name!r}", weight, at_least=0, at_most=1e6
            )
        self.columns, self._values = [], {}
        self._literal: dict[int, Column] = {}  # As they are read if no number stands for a gap.
        for j, cells in enumerate(self.cells):
            column = find_column(
                cells, "ignored" if self.importance.get(j) == 0 else self.stated.get(j)
            )
            if column.role in ("quantity", "date", "ordered"):
                self._literal[j] = column
                column, self._values[j] = with_gap_codes(column, column.values(cells, is_new=False))
            elif column.role not in MEASURED and self.importance.get(j):
                raise InputError(
                    f"Column {cells.name!r} has an importance, but its role is {column.role} "
                    f"({column.reason}). Give it a role too."
                )
            self.columns.append(column)

    def _by_place(self, params: Mapping[str, Any], key: str) -> dict[int, Any]:
        if not isinstance(given := params.get(key) or {}, Mapping):
            raise InputError(f"{key} must be a dict with columns' names for keys, not {given!r}.")
        places = Matcher(self.frame.columns, any_case=True).positions(given).tolist()
        if unknown := [name for name, at in zip(given, places, strict=True) if at < 0]:
            raise InputError(
                f"The {key} name {listing(unknown)}, and the table has no such column, or two. It "
                f"has {listing(self.frame.columns, 12)}."
            )
        return dict(zip(places, given.values(), strict=True))

    def choose(self, asked: str, is_abundance: bool, steps: set[str]) -> Choice:
        """`asked` is "auto", "mixed" or "tfidf". The user's `steps` of `prepare` come after."""
        texts, numeric = self._having("text"), self._having("quantity")
        others = self._having("date", "ordered", "group")
        if asked == "tfidf" or (asked == "auto" and not (numeric or others)):
            return self._of_strings(asked, texts or self._named_things())
        is_stated = bool(self.importance) or any(j in self.stated for j in texts + others)
        if asked == "auto" and steps and not is_stated:
            return self._prepared(numeric, is_abundance, steps)
        if len(numeric + others) >= FEWEST_BESIDE_TEXT:
            texts = [j for j in texts if j in self.stated or j in self.importance]
        if asked == "auto" and numeric and not (is_stated or texts):
            numbers, species = self._numbers(numeric), self._species(numeric)
            if is_abundance:
                return self._plain("braycurtis", "the file's format holds abundances", numeric)
            has_few_words = _NUMBERS_A_WORD * len(others) <= len(numeric)
            if has_few_words and numbers.lack_zeros():
                raise InputError(
                    "Many cells are blank and none is 0. If a blank means absent, pass "
                    "--missing-as-zero (prepare='missing_as_zero'). If it means unknown, pass "
                    "--metric mixed (metric='mixed')."
                )
            if 2 * (len(others) + len(numeric) - len(species)) <= len(species):
                counts = numbers if species == numeric else self._numbers(species)
                if counts.are_abundances():
                    return self._plain("braycurtis", "the columns look like abundances", species)
            is_even = (has_few_words and numbers.share_a_scale()) or numbers.are_coordinates()
            if is_even and self._share_columns(numeric):
                return self._plain("euclidean", "the columns are numbers on one scale", numeric)
        reason = "the columns differ in kind or in scale" if asked == "auto" else _ASKED
        return self._mixed(reason, sorted(numeric + others + texts))

    def _having(self, *roles: str) -> list[int]:
        return [j for j, column in enumerate(self.columns) if column.role in roles]

    def _named_things(self) -> list[int]:
        """A column of names, where the table has nothing else."""
        named = [j for j in self._having("id", "group") if self.cells[j].numbers is None]
        named = [j for j in named if self.stated.get(j) != "id"]
        return [j for j in named if self.columns[j].reason != "named like an id"] or named

    def _species(self, numeric: list[int]) -> list[int]:
        """A sheet of counts often also has each sample's year, depth or position."""
        return [
            j
            for j in numeric
            if j in self.stated or not is_about_sampling(self.columns[j].name, self._values[j])
        ]

    def _numbers(self, places: list[int], gap: float | None = None) -> Numbers:
        values: Floats = np.array([self._values[j] for j in places]).T
        names = [self.columns[j].name for j in places]
        return Numbers(names, values if gap is None else np.nan_to_num(values, nan=gap))

    def _share_columns(self, places: list[int]) -> bool:
        """Whether any two rows have a column in common."""
        return bool(2 * np.max(sum(np.isnan(self._values[j]) for j in places)) < len(places))

    def _prepared(self, numeric: list[int], is_abundance: bool, steps: set[str]) -> Choice:
        if not numeric:
            raise self._nothing_to_map()
        species, is_ecological = self._species(numeric), "standardize" not in steps
        if is_ecological and is_abundance:
            return self._plain("braycurtis", "the columns are abundances", numeric, False)
        if is_ecological and species and self._numbers(species, 0).are_abundances():
            if steps == {"missing_as_zero"}:
                return self._plain("braycurtis", "the columns are abundances", species, False)
            warn(
                "The columns look like abundances, but beside a step of preparation the metric is "
                "euclidean. For Bray-Curtis, add --metric braycurtis (metric='braycurtis'). To go "
                "on as it is, add --metric euclidean."
            )
            numeric = species
        return self._plain("euclidean", "the numbers were prepared as asked", numeric, False)

    def _plain(self, name: str, reason: str, numeric: list[int], has_gaps: bool = True) -> Choice:
        """The numbers as they are. They share a scale, so a cell is judged by the whole table."""
        low = min(np.fmin.reduce(self._values[j]) for j in numeric)
        high = max(np.fmax.reduce(self._values[j]) for j in numeric)
        for j in numeric:  # A count or a pixel may well be 99, where its own column stays low.
            if not (
                has_gaps and any(is_far(code, low, high) for code in self.columns[j].gap_codes)
            ):
                self.columns[j] = self._literal[j]
        # One that is constant now may differ in a new object.
        constant = [j for j in self._having("ignored") if self._is_constant_in(j, low, high)]
        for j in constant:
            self.columns[j] = Column(self.columns[j].name, "quantity")
        used = sorted(numeric + constant)
        encoder = Encoder(name, reason, self._explained(used), used)
        objects = encoder.of_features(self.frame.iloc[:, used], is_new=False)
        if has_gaps and np.isnan(objects.items).any():
            return Choice(encoder, PairwiseMetric(name, {"pairwise": True}), objects)
        return Choice(encoder, FeatureMetric(name, {}), objects)

    def _is_constant_in(self, j: int, low: float, high: float) -> bool:
        """Whether a column is one number that the other columns might hold too."""
        column, numbers = self.columns[j], self.cells[j].numbers
        if (
            column.reason != "constant"
            or numbers is None
            or is_about_sampling(column.name, numbers)
        ):
            return False
        is_within = min(0, low) <= np.fmax.reduce(numbers) <= max(0, high)
        return bool(is_within and self.cells[j].column.dtype.kind != "M")

    def _mixed(self, reason: str, used: list[int]) -> Choice:
        if not used:
            raise self._nothing_to_map()
        for j in (j for j in self._having("quantity") if j not in self.stated):
            if _is_yes_or_no(self._values[j]) and not self.columns[j].reason:
                self.columns[j] = as_group(self.cells[j])
        for j in self._having("group"):
            self._values[j] = self.columns[j].values(self.cells[j], is_new=False)
        features, weights = (
            [self.columns[j] for j in used],
            [self.importance.get(j, 1) for j in used],
        )
        values = [self._values.get(j, self.cells[j]) for j in used]
        codings, metric, items, shares = learn_codings(features, values, weights)
        names = object_array([column.name for column in features])
        objects = Objects(
            items, row_labels(self.frame), names if len(names) == len(items.T) else None
        )
        encoder = Encoder("mixed", reason, self._explained(used), used, codings, shares)
        return Choice(encoder, metric, objects)

    def _of_strings(self, asked: str, used: list[int]) -> Choice:
        if not used:
            raise self._nothing_to_map()
        texts = pd.Series(joined_text(self.frame.iloc[:, used]), self.frame.index, object)
        choice = for_strings(texts, asked)
        for j in used:
            self.columns[j] = Column(self.columns[j].name, "text")
        encoder = replace(choice.encoder, columns=self._explained(used), used=used)
        return choice._replace(encoder=encoder)

    def _explained(self, used: list[int]) -> list[Column]:
        """The columns, of which those that are not used keep nothing of their cells."""
        kept, reason = set(used), "describes the objects"
        return [
            each.spelled_as(self.cells[j])
            if j in kept
            else Column(each.name, each.role, reason if each.role in MEASURED else each.reason)
            for j, each in enumerate(self.columns)
        ]

    def _nothing_to_map(self) -> InputError:
        found = "; ".join(
            f"{c.name!r} is {c.role} ({c.reason})".removesuffix(" ()") for c in self.columns[:6]
        )
        return InputError(
            f"No column can shape the map: {found}. Give one a role, by --role COLUMN=ROLE "
            "(metric_params={'roles': {COLUMN: ROLE}})."
        )


def _is_yes_or_no(values: Floats) -> bool:
    """Any two values are, in whatever unit."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return not ((values > low) & (values < high)).any()
