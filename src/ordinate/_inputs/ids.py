"""The one matcher of ids and column names, and the joining of tables to objects by it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ordinate._core.arrays import Ints
from ordinate._core.errors import InputError, listing, warn

_WHOLE_NUMBER = re.compile(r"(?:X(?=0))?0*([0-9]+)(?:\.0+)?")
_RESERVED_IN_R = {"NA", "NaN", "NULL", "Inf", "TRUE", "FALSE", "if", "else", "for", "in", "next"}


class Matcher:
    """Finds names among known ones. All are compared as text, so 7 finds "7".

    Tools such as R respell names, so a name without an exact match may match a respelling.
    Tools lose information: R turns both CD4+ and CD4- into `CD4.`. Such a match therefore counts
    only if both names have no other. `any_case` is for the names of columns, whose case people
    and databases change freely.
    """

    def __init__(self, known: Iterable[Any], *, any_case: bool = False) -> None:
        self._known = list(map(str, known))
        self._fold = str.casefold if any_case else str

    def positions(self, names: Iterable[Any]) -> Ints:
        """Where each name is among the known ones. −1 if it is not there, or is there twice."""
        texts = list(map(str, names))
        if texts == self._known:
            return np.arange(len(texts))
        found = {name: self._exact.get(name, -1) for name in texts}
        if not found.keys() >= self._exact.keys():
            found |= self._respelled(found)
        return np.array([found[name] for name in texts], dtype=np.intp)

    @cached_property
    def _exact(self) -> dict[str, int]:
        table: dict[str, int] = {}
        for position, name in enumerate(self._known):
            table[name] = -1 if name in table else position
        return table

    @cached_property
    def _spellings(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        """The known names by their own spelling, and by each one that a tool would give them."""
        own, rewritten = defaultdict(list), defaultdict(list)
        for name in self._exact:
            own[self._fold(name)].append(name)
            for spelling in _rewritings(name):
                rewritten[self._fold(spelling)].append(name)
        return own, rewritten

    def _respelled(self, names: Collection[str]) -> dict[str, int]:
        candidates = {}
        for name in (name for name in names if name not in self._exact):
            own, rewritten = self._spellings
            near = [own.get(self._fold(spelling), []) for spelling in _rewritings(name)]
            near.append(rewritten.get(self._fold(name), []))
            candidates[name] = {other for each in near for other in each if other not in names}
        claims = Counter(other for each in candidates.values() for other in each)
        return {
            name: self._exact[other]
            for name, each in candidates.items()
            for other in each
            if len(each) == claims[other] == 1
            and not (_was_shared(other, self._exact) or _was_shared(name, names))
        }


def _rewritings(name: str) -> set[str]:
    """The spellings that R, spreadsheets and tree formats may give a name."""
    name = unicodedata.normalize("NFC", name)  # macOS stores an accent apart from its letter.
    prefix = "" if re.match(r"[^\W\d_]|\.(?![0-9])", name) else "X"
    by_r = prefix + re.sub(r"[^\w.]", ".", name) + "." * (name in _RESERVED_IN_R)  # make.names.
    found = {name, by_r, name.replace(" ", "_")}  # Newick and PHYLIP allow no spaces.
    if whole := _WHOLE_NUMBER.fullmatch(name):  # A spreadsheet or pandas took 007 for a number.
        found |= {whole[1], f"{whole[1]}.0"}
    return found


def _was_shared(name: str, names: Collection[str]) -> bool:
    """Where R gives two names one spelling, it adds .1 to the second. Either may be the first."""
    return "." in name and f"{name}.1" in names


def only_counts(labels: Any) -> bool:
    """Whether labels are just the positions from 0, which stand in where there are none."""
    return isinstance(labels, range | pd.RangeIndex) and labels.start == 0 and labels.step == 1


def find_rows(
    ids: Any, labels: Any, what: str, lacking: Literal["error", "warn", "allow"] = "error"
) -> Ints:
    """For each of the objects' `ids`, its row among the `labels` of the table `what`, or −1.

    Rows are taken by position only if one side has no labels, which `range(n)` stands for.
    """
    wanted, given = list(map(str, ids)), list(map(str, labels))
    if wanted == given:
        return np.arange(len(wanted))
    # What is left of a DataFrame after a filter keeps its row numbers, and they are its labels.
    is_part = len(wanted) < len(given) and pd.api.types.infer_dtype(ids) == "integer"
    if only_counts(ids) or (only_counts(labels) and not (is_part and set(wanted) <= set(given))):
        return _by_position(wanted, given, what)

    rows = Matcher(given).positions(wanted)
    absent = [wanted[row] for row in np.flatnonzero(rows < 0)]
    if twice := set(absent).intersection(given):
        raise InputError(f"{what} has more than one row for {listing(sorted(twice))}.")
    if len(absent) == len(wanted):
        raise InputError(
            f"None of the ids of {what} ({listing(given[:4], 3)}) is among the objects' "
            f"({listing(wanted[:4], 3)}). To match rows by position, leave its ids out, as "
            ".to_numpy() does."
        )
    if absent and lacking == "error":
        raise InputError(f"{what} has no row for {listing(absent)}.")
    if absent and lacking == "warn":
        warn(f"{what} has no row for {listing(absent)}.")
    return rows


def _by_position(wanted: list[str], given: list[str], what: str) -> Ints:
    if len(wanted) != len(given):
        raise InputError(f"{what} has {len(given):,} rows, and there are {len(wanted):,} objects.")
    if set(wanted) == set(given):
        raise InputError(
            f"The rows of {what} have the same numbers as the objects in another order, so they "
            "could match by number or by position. Give both sides ids, or put the rows in "
            "the objects' order and pass .to_numpy()."
        )
    return np.arange(len(wanted))


def union_of(lists: Iterable[Any]) -> tuple[list[Any], list[Ints]]:
    """The ids in any of the lists, as they first appear, and the places of each list's own."""
    everyone, places = list[Any](), []
    for own in lists:
        found = Matcher(everyone).positions(own)
        new = np.flatnonzero(found < 0)
        found[new] = len(everyone) + np.arange(len(new))
        everyone += [own[row] for row in new]
        places.append(found)
    return everyone, places
