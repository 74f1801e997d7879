"""How far the fields of pairs of records agree."""

from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.threads import thread_map
from ordinate._matching.records import TERMS, Records
from ordinate._matching.words import found_elsewhere, shared_words

# Agreement is a percentage, or says that the value is in another field, or that one is lacking.
SAME, MOVED, GAP = 100, 101, 102
_MOST_EDITS = 11
_FEWEST = 10  # A shorter list counts as this long, or none of its values could be rare.


class Compared(NamedTuple):
    """Record `i` of one list and `j` of another, with a row for each field in the tables.

    Rarity is −log of the share of the other records that hold the commoner of the two cells.
    """

    i: Ints
    j: Ints
    agreement: Ints
    rarity: Floats
    is_copy: Bools

    def take(self, kept: Any) -> "Compared":
        return Compared._make(np.ascontiguousarray(each[..., kept]) for each in self)


def compare(a: Records, i: Ints, b: Records, j: Ints, n_jobs: int | None) -> Compared:
    shape = len(a.fields), len(i)
    agreement, rarity = np.full(shape, GAP, np.int8), np.empty(shape, np.float32)

    def fill(f: int) -> None:
        x, y, found = a.cells[f][i], b.cells[f][j], agreement[f]
        both = np.flatnonzero((x >= 0) & (y >= 0))
        found[both] = _agreement(a, x[both], b, y[both], f)
        if len(a.fields) > 1:
            poor = np.flatnonzero((found < 30) | (found == GAP))
            is_moved = _is_elsewhere(a, f, x[poor], b, j[poor])
            found[poor[is_moved | _is_elsewhere(b, f, y[poor], a, i[poor])]] = MOVED
        counts = b.cell_counts[f]
        total = max(_FEWEST, counts.total)
        own, theirs = (
            np.log(total / ((np.append(n, 0) - 1 - (a is b)).clip(0) + counts.again))
            for n in (counts.of(a.fields[f].keys), counts.own)
        )
        rarity[f] = np.minimum(own[x], theirs[y])

    thread_map(fill, range(len(a.fields)), n_jobs)
    return Compared(i, j, agreement, rarity, a.keys[i] == b.keys[j])


def _agreement(a: Records, x: Ints, b: Records, y: Ints, f: int) -> Ints:
    """The better of the two cells' agreement word by word and letter by letter."""
    one, other = a.fields[f], b.fields[f]
    is_measured = one.is_measured or other.is_measured
    if is_measured and one.amounts is not None and other.amounts is not None:
        return _of_amounts(one.amounts[x], other.amounts[y], other.amounts)
    found = np.full(len(x), SAME, np.int8)
    differ = np.flatnonzero(one.keys[x] != other.keys[y])
    x, y = x[differ], y[differ]
    shares, conflicts = shared_words(
        one.words, a.weights[f] ** 2, x, other.words, b.weights[f] ** 2, y
    )
    m, n = one.lengths[x], other.lengths[y]
    reach = np.minimum(np.maximum(m, n) / 1.5, _MOST_EDITS)  # So many leave nothing in common.
    # In a code another digit is a slip, but `DSC W120 camera` is not `DSC W130 camera`.
    tried = np.flatnonzero((abs(m - n) < reach * (1 - shares)) & (~conflicts | one.is_code[x]))
    strings = one.strings[x[tried]], other.strings[y[tried]]
    edits = cpdist(*strings, scorer=OSA.distance, score_cutoff=_MOST_EDITS)
    shares[tried] = np.maximum(shares[tried], 1 - edits / reach[tried])
    found[differ] = np.minimum(100 * shares + 1e-6, SAME - 1)
    return found


def _of_amounts(x: Floats, y: Floats, others: Floats) -> Ints:
    """Agreement rises by ten each time that the share of the values between the two is halved."""
    ranked = np.sort(others[np.isfinite(others)])
    ranks = np.interp([x, y], ranked, np.linspace(0, 1, len(ranked)))
    between = np.abs(ranks[0] - ranks[1]) + 1 / min(1000, len(ranked))
    found = (-10 * np.log2(between)).clip(0, SAME - 1)
    return np.where(np.isnan(x - y), GAP, np.where(x == y, SAME, found))


def _is_elsewhere(a: Records, f: int, cells: Ints, b: Records, rows: Ints) -> Bools:
    field, found = a.fields[f], np.zeros(len(cells), bool)
    telling = np.flatnonzero(np.append(field.lengths, 0)[cells] > 2)
    words = field.words._replace(keys=field.words.keys % TERMS)
    bag = b.bags.indptr.astype(np.int64, copy=False), b.bags.indices.astype(np.int32, copy=False)
    found[telling] = found_elsewhere(words, a.weights[f], cells[telling], *bag, rows[telling]) > 0.8
    return found
