"""Matching new records with known ones, and finding the entities of one list."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ordinate._core.arrays import Floats, Ints
from ordinate._core.errors import InputError
from ordinate._core.threads import thread_count
from ordinate._map.mapper import Mapper
from ordinate._matching.comparison import GAP, MOVED, SAME, compare
from ordinate._matching.entities import entities
from ordinate._matching.learning import Learner, pairs_within
from ordinate._matching.lists import Names, Pairing, as_table
from ordinate._matching.maps import Kept
from ordinate._matching.records import Records

_REMEMBERED = 1000  # New records of a stream, to learn from beside those that have just come.


def match(
    known: Any,
    new: Any = None,
    *,
    columns: Mapping[Any, Names] | None = None,
    explain: bool = False,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Find each new record among the known ones, or the duplicates in one list.

    What agreement in each field is worth is learnt from the lists themselves, without labels.

    Parameters
    ----------
    known : DataFrame, list of str, Dataset or fitted map
        The index gives the ids. Columns that only label the rows, such as `id`, are no evidence.
    new : DataFrame, list of str or Dataset, optional
        Its columns are paired with those of `known` by name.
    columns : mapping, optional
        Further pairs, from a column of `known` to one of `new`. Several on either side are
        joined, as in `{"name": ("first", "last")}`.
    explain : bool
        Add the likeliest `candidate` and its `probability`. For each field, add its agreement
        from 0 to 1 and the two cells. `moved` names the fields whose value is in another field.
    n_jobs : int, optional
        The number of threads. By default, all cores.

    Returns
    -------
    DataFrame
        A row for each new record. `match` is the id of a known one, or missing. `probability` is
        that of the likeliest, which is the match if that is over 0.5. For one list, a row for each
        record with its `entity`, a number from 0.
    """
    if new is not None:
        return Linker(known, columns, n_jobs).link(new, explain)
    if columns:
        raise InputError("`columns` pairs the columns of two lists, and there is only one.")
    return Linker(known, None, n_jobs).resolve(explain)


class Linker:
    """The known records, which are read and indexed once for any number of runs of new ones."""

    def __init__(
        self, known: Any, columns: Mapping[Any, Any] | None, n_jobs: int | None, ids: Any = None
    ) -> None:
        thread_count(n_jobs)
        self._map = Kept(known) if isinstance(known, Mapper) else None
        self._table = as_table(known, "known") if self._map is None else self._map.table
        if ids is not None:
            self._table = self._table.set_axis(list(ids))
        if not len(self._table):
            raise InputError("There are no known records.")
        self._columns, self._n_jobs = columns, n_jobs
        self._earlier: pd.DataFrame | None = None

    @property
    def fields(self) -> list[str]:
        return list(self._pairing.fields)

    def _prepare(self, new: pd.DataFrame) -> None:
        self._pairing = Pairing(self._table, new, self._columns)
        self._table = self._pairing.of(self._table, is_new=False)
        self._known = Records(self._table)

    def link(self, new: Any, explain: bool) -> pd.DataFrame:
        table = as_table(new, "new") if self._map is None else self._map.like(new)
        if not table.shape[1] and not len(table):
            table = self._table.iloc[:0]
        if self._earlier is None:
            self._prepare(table)
            self._within = pairs_within(self._known, self._n_jobs)
        table = self._pairing.of(table, is_new=True)
        seen = table if self._earlier is None else pd.concat([self._earlier, table])
        self._earlier, known = seen.iloc[-_REMEMBERED:], self._known
        records = Records(seen, known)
        own = records.record[len(seen) - len(table) :]
        best, probability = _likeliest(Learner(records, known, self._n_jobs, self._within), own)
        rows, ids = np.append(known.rows, -1)[best], self._table.index
        if len(known) < len(ids) and ids.is_unique:  # Of several copies, that with the same id.
            namesake = ids.get_indexer(table.index)
            rows = np.where((namesake >= 0) & (known.record[namesake] == best), namesake, rows)
        found = {
            "match": _ids(ids, np.where(probability > 0.5, rows, -1)),
            "probability": probability,
        }
        if explain:
            found |= self._reasons(table, records, own, rows, ("new", "known"))
        return pd.DataFrame(found, table.index)

    def resolve(self, explain: bool) -> pd.DataFrame:
        self._prepare(self._table)
        records, table = self._known, self._table
        learner, own = Learner(records, records, self._n_jobs), records.record
        labels, rows = entities(records, learner, self._n_jobs)[own], np.arange(len(table))
        is_telling = learner.are_telling()[own]
        found = {"entity": pd.factorize(np.where(is_telling, labels, -1 - rows))[0]}
        if explain:
            best, probability = _likeliest(learner, own)
            is_copy = is_telling & (records.rows[own] != rows)
            others = np.append(records.rows, -1)[np.where(is_copy, own, best)]
            found["probability"] = np.where(is_copy, 1.0, probability)
            found |= self._reasons(table, records, own, others, ("record", "candidate"))
        return pd.DataFrame(found, table.index)

    def _reasons(
        self, table: pd.DataFrame, records: Records, own: Ints, rows: Ints, sides: tuple[str, str]
    ) -> dict[str, Any]:
        """Each of the `records` that are `own`, beside one of the known `rows` or none."""
        known = self._known
        agreement = compare(records, own, known, known.record[rows], self._n_jobs).agreement
        agreement[:, rows < 0] = GAP
        found = {"candidate": _ids(self._table.index, rows)}
        moved = np.full(len(rows), "", object)
        for name, levels in zip(table, agreement, strict=True):
            found[f"{name}_{sides[0]}"] = table[name].array
            found[f"{name}_{sides[1]}"] = self._table[name].array.take(rows, allow_fill=True)
            found[f"{name}_agreement"] = np.where(
                levels == GAP, np.nan, levels.clip(0, SAME) / SAME
            )
            moved[levels == MOVED] += f", {name}"
        return found | {"moved": pd.array([names[2:] for names in moved], "string")}


def _likeliest(learner: Learner, own: Ints) -> tuple[Ints, Floats]:
    """For each of these records its likeliest known one, or −1, and that pair's probability."""
    pairs, log_odds = learner.pairs, learner.log_odds
    order = np.lexsort((-log_odds, ~(pairs.is_copy & (log_odds > 0)), pairs.i))
    first = order[np.diff(pairs.i[order], prepend=-1) > 0]
    best, probability = np.full(learner.n_new, -1), np.zeros(learner.n_new)
    best[pairs.i[first]], probability[pairs.i[first]] = pairs.j[first], expit(log_odds[first])
    return best[own], probability[own]


def _ids(index: pd.Index, rows: Ints) -> Any:
    """−1 gives a missing value, beside which whole numbers stay whole."""
    ids = index.to_flat_index()
    whole = {"i": "Int64", "u": "UInt64"}.get(ids.dtype.kind)
    return (ids.astype(whole) if whole else ids).array.take(rows, allow_fill=True)
