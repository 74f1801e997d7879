"""Near objects by the terms that they share: the q-grams of strings, or the columns of sparse rows.

A search reads the lists of an object's rarest terms until it has read a fixed number of entries, so
its cost does not grow with the number of objects.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats, Ints
from ordinate._core.jit import kernel

_BUCKETS = 2**20
_MOST_CHARACTERS = 2000  # The start of a longer string stands for it.
_STEPS = 256


@dataclass(frozen=True)
class Grams:
    """Hashes the distinct `q`-grams of strings, padded at both ends, to the columns of a table."""

    q: int

    @classmethod
    def suited_to(cls, sample: list[str]) -> Self:
        """Grams long enough to be rare, however few the letters and however long the strings."""
        codes, starts = _codes(sample)
        counts = np.unique(codes, return_counts=True)[1]
        letters = max(2.0, len(codes) ** 2 / max(1.0, float(counts @ counts)))
        return cls(max(2, round(math.log(150 * max(1, np.diff(starts).mean()), letters))))

    def __call__(self, strings: Any) -> Any:
        columns, starts = _hashed(*_codes(strings.tolist()), self.q)
        ones = np.ones(len(columns), np.float32)
        return sparse.csr_array((ones, columns, starts), (len(strings), _BUCKETS))


def _codes(strings: list[str]) -> tuple[Ints, Ints]:
    strings = [string[:_MOST_CHARACTERS] for string in strings]
    codes = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.uint32)
    return codes, np.cumsum([0, *map(len, strings)])


@kernel
def _hashed(codes: Ints, bounds: Ints, q: int) -> tuple[Ints, Ints]:
    n = len(bounds) - 1
    columns, starts = np.empty(len(codes) + n * (q - 1), np.int32), np.zeros(n + 1, np.int64)
    size = 0
    for i in range(n):
        for first in range(bounds[i] - q + 1, bounds[i + 1]):
            key = np.uint64(0)
            for at in range(first, first + q):
                code = codes[at] if bounds[i] <= at < bounds[i + 1] else 0
                key = (key + np.uint64(code + 1)) * np.uint64(0x9E3779B97F4A7C15)
            column = np.int32((key >> np.uint64(40)) % np.uint64(_BUCKETS))
            for at in range(starts[i], size):
                if columns[at] == column:
                    break
            else:
                columns[size] = column
                size += 1
        starts[i + 1] = size
    return columns[:size], starts


class TermIndex:
    """Ranks the rows of a sparse table by their cosine with a query, over `budget` entries."""

    def __init__(self, table: Any, budget: int) -> None:
        self._terms, columns = np.unique(table.indices, return_inverse=True)
        shape = (table.shape[0], len(self._terms))
        self._lists = sparse.csr_array((_unit_rows(table), columns, table.indptr), shape).tocsc()
        self._budget = budget

    def search(self, queries: Any, count: int) -> Ints:
        """The `count` best rows for each query in no order, with −1 where too few share a term."""
        lists = self._lists
        at = np.searchsorted(self._terms, queries.indices)
        at[np.append(self._terms, -1)[at] != queries.indices] = -1
        found = np.full((queries.shape[0], count), -1, np.int32)
        own = (queries.indptr.astype(np.int64), at, _unit_rows(queries))
        theirs = (lists.indptr.astype(np.int64), lists.indices.astype(np.int32, copy=False))
        _search(*own, *theirs, lists.data, lists.shape[0], self._budget, found)
        return found


def _unit_rows(table: Any) -> Floats:
    """The stored values, with each row scaled to length 1."""
    rows = np.arange(table.shape[0]).repeat(np.diff(table.indptr))
    values = table.data / (float(np.abs(table.data).max(initial=0)) or 1.0)
    lengths = np.sqrt(np.bincount(rows, np.square(values, dtype=np.float64)))
    return (values / np.maximum(lengths, 1e-150)[rows]).astype(np.float32)


@kernel
def _search(
    bounds: Ints,
    terms: Ints,
    values: Floats,
    starts: Ints,
    members: Ints,
    amounts: Floats,
    n: int,
    budget: int,
    found: Ints,
) -> None:
    scores, tally = np.zeros(n, np.float32), np.zeros(_STEPS + 1, np.int64)
    touched, steps = np.empty(budget + 1, np.uint32), np.empty(budget + 1, np.uint16)
    for i in range(len(found)):
        own, size, left = terms[bounds[i] : bounds[i + 1]], 0, budget
        costs = np.empty(len(own))
        for k, term in enumerate(own):
            length = starts[term + 1] - starts[term] if term >= 0 else 0
            costs[k] = length / (abs(values[bounds[i] + k]) + 1e-30)
        for k in np.argsort(costs):
            term, value = own[k], values[bounds[i] + k]
            if term < 0 or (size and starts[term + 1] - starts[term] > left):
                continue
            stop = min(starts[term + 1], starts[term] + left)
            for at in range(np.uint64(starts[term]), np.uint64(stop)):
                row = np.uint32(members[at])
                touched[np.uint64(size)] = row
                size += scores[row] == 0
                scores[row] += value * amounts[at]
            left -= stop - starts[term]

        # A histogram of the scores gives the cut, with none of a heap's hard-to-predict branches.
        tally[:] = 0
        for at in range(np.uint64(size)):
            steps[at] = step = np.uint16(min(max(scores[touched[at]], 0), 1) * _STEPS)
            scores[touched[at]] = 0
            tally[step] += 1
        cut, room = _STEPS, found.shape[1]
        while cut > 0 and tally[cut] < room:
            cut, room = cut - 1, room - tally[cut]
        taken = 0
        for at in range(np.uint64(size)):
            if steps[at] >= cut and (steps[at] > cut or room > 0):
                room -= steps[at] == cut
                found[i, taken] = touched[at]
                taken += 1
