"""A list of records: how rare their words are, and which are worth comparing with another."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.threads import thread_map
from ordinate._core.triangle import row_chunks
from ordinate._matching.fields import Field
from ordinate._neighbors.term_index import Grams, TermIndex

TERMS = 2**31 - 1
_APART = 1_000_003  # Added to a key for each field, so that fields do not share it.
_ENTRIES = 1500  # Of the index, that the search for one record reads.
_FEW_WORDS = 8  # In a shorter record, every word may be mistyped.
_SMALL = 1000  # Records. In a shorter list, a thorough search costs nothing.


class Counts:
    """How many records hold each key. `own` has the count for each of the keys that were given."""

    def __init__(self, keys: Ints, uses: Ints) -> None:
        codes, found = pd.factorize(keys)
        self._keys, self._counts = pd.Index(found), np.bincount(codes, uses, len(found))
        self.own, self.total = self._counts[codes], self._counts.sum()
        # By Good and Turing's rule, how often a key that was seen once is to be expected again.
        self.again = min(1, (2 * (self._counts == 2).sum() + 1) / ((self._counts == 1).sum() + 1))

    def of(self, keys: Ints) -> Floats:
        return np.append(self._counts, 0)[self._keys.get_indexer(keys)]


class Records:
    """The different records of a table. Its row r is `record[r]`, and `rows` are the first of each.

    They are in the order of a hash of their cells, so the order of the table changes nothing.
    How rare a word is, is judged from this list together with `beside`.
    """

    def __init__(self, table: pd.DataFrame, beside: "Records | None" = None) -> None:
        self.fields: list[Field] = [
            Field(column, beside.fields[f] if beside else None)
            for f, (_, column) in enumerate(table.items())
        ]
        keys = np.zeros(len(table), np.int64)
        for field in self.fields:
            keys = (keys + np.append(field.keys, 0)[field.cell]) * 0x2545F4914F6CDD1D
            keys ^= keys >> 32
        self.keys, self.rows, self.record = np.unique(keys, return_index=True, return_inverse=True)
        self.cells = [field.cell[self.rows] for field in self.fields]
        self.weights: list[Floats] = []
        self.word_counts: list[Counts] = []
        self.cell_counts: list[Counts] = []
        for f, field in enumerate(self.fields):
            uses = np.bincount(self.cells[f] + 1, minlength=len(field.keys) + 1)[1:]
            self.cell_counts.append(Counts(field.keys, uses))
            self.word_counts.append(
                Counts(field.words.keys, uses.repeat(np.diff(field.words.first)))
            )
            counts, n = self.word_counts[f].own, len(self)
            if beside is not None:
                counts, n = counts + beside.word_counts[f].of(field.words.keys), n + len(beside)
            self.weights.append(np.log1p(n / np.maximum(counts, 2)))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def bags(self) -> Any:
        """A sparse table with the weight of each word in each record, whatever its field."""
        parts = []
        for field, weights, cells in zip(self.fields, self.weights, self.cells, strict=True):
            first = np.append(field.words.first, len(weights))  # A last cell, for the gaps.
            parts.append(_table(weights, field.words.keys, first)[cells])
        return _joined(parts)

    def terms(self, grams: Grams | None) -> Any:
        """What the index looks up: words, cells without spaces, and perhaps runs of letters."""
        parts = [self.bags]
        for f, field in enumerate(self.fields):
            weights, cells = self.weights[f], self.cells[f]
            rarest = np.maximum.reduceat(np.append(weights, 0), field.words.first[:-1])
            is_short = field.lengths <= 2  # A 7 or an F means something only in its own field.
            is_term = np.append(is_short | (np.diff(field.words.first) > 1), False)[cells]
            own, keys = cells[is_term], field.keys + is_short * (f + 1) * _APART
            parts.append(_table(rarest[own], keys[own], np.append(0, is_term.cumsum())))
            if grams is not None and not field.is_measured:
                found = grams(np.append(field.strings, "")[cells])
                sizes = np.diff(found.indptr)
                values = (np.append(rarest, 0)[cells] / np.sqrt(sizes + 1)).repeat(sizes)
                parts.append(_table(values, found.indices, found.indptr))
        table = _joined(parts)
        table.eliminate_zeros()
        return table

    @cached_property
    def _index(self) -> tuple[TermIndex, Grams | None]:
        is_short = self.bags.nnz < _FEW_WORDS * len(self)
        grams = Grams(3 + (len(self) > 20_000)) if is_short or len(self) < _SMALL else None
        return TermIndex(self.terms(grams), _ENTRIES), grams

    def candidates(self, others: "Records", n: int, n_jobs: int | None) -> tuple[Ints, Ints]:
        """Each of the first n `others` several times, beside the records here most like it."""
        if not (self.bags.nnz and others.bags.nnz):
            return np.empty(0, np.intp), np.empty(0, np.intp)
        index, grams = self._index
        count = int(np.clip(15_000 // len(self), 5, 20)) + 3 * (others is self)
        terms, keys, runs = others.terms(grams)[:n], others.keys[:n], row_chunks(n, 1, 4096)
        found = np.vstack(thread_map(lambda run: index.search(terms[run], count), runs, n_jobs))
        # The index reads only so many entries, and a copy must never be missed.
        twin = np.searchsorted(self.keys, keys) % len(self)
        is_missed = (self.keys[twin] == keys) & (found != twin[:, None]).all(axis=1)
        is_missed &= np.diff(terms.indptr) > 0
        found[is_missed, -1] = twin[is_missed]
        i, j = np.arange(n).repeat(count), found.ravel().astype(np.intp)
        kept = (j >= 0) & ((i != j) | (others is not self))
        return i[kept], j[kept]


def _table(values: Floats, keys: Ints, bounds: Ints) -> Any:
    columns = (keys % TERMS).astype(np.int32)
    return sparse.csr_array((values.astype(np.float32), columns, bounds), (len(bounds) - 1, TERMS))


def _joined(tables: list[Any]) -> Any:
    """Each row with the entries of all the tables. A sum would set aside room for every term."""
    stacked, n = sparse.vstack(tables, format="csr"), tables[0].shape[0]
    rows = stacked[np.arange(n * len(tables)).reshape(len(tables), n).T.ravel()]
    return sparse.csr_array((rows.data, rows.indices, rows.indptr[:: len(tables)]), (n, TERMS))
