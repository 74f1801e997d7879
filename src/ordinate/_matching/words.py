"""How much two cells have in common, word by word and in any order."""

import numpy as np

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.jit import kernel
from ordinate._matching.fields import Words

_ADDED = 0.33


@kernel
def shared_words(
    a: Words, a_weights: Floats, a_cells: Ints, b: Words, b_weights: Floats, b_cells: Ints
) -> tuple[Floats, Bools]:
    """For pairs of cells, the weighted share of words in common, and whether numbers conflict."""
    shares, conflicts = np.zeros(len(a_cells)), np.zeros(len(a_cells), np.bool_)
    a_credit, b_credit = np.zeros(len(a.keys)), np.zeros(len(b.keys))
    a_weight, b_weight = a_weights.copy(), b_weights.copy()
    for pair in range(len(shares)):
        a0, a1 = a.first[a_cells[pair]], a.first[a_cells[pair] + 1]
        b0, b1 = b.first[b_cells[pair]], b.first[b_cells[pair] + 1]
        for v in range(a0, a1):
            a_credit[v], a_weight[v] = 0, a_weights[v]
        for w in range(b0, b1):
            b_credit[w], b_weight[w] = 0, b_weights[w]
        for v in range(a0, a1):
            for w in range(b0, b1):
                if a.keys[v] == b.keys[w] and not b_credit[w]:
                    a_credit[v] = b_credit[w] = 1
                    a_weight[v] = b_weight[w] = min(a_weights[v], b_weights[w])
                    break
        for v in range(a0, a1):
            best, partner = 0.0, -1
            for w in range(b0, b1 * (a_credit[v] == 0)):
                starts_alike = a.letters[a.start[v]] == b.letters[b.start[w]]
                ends_alike = a.letters[a.start[v + 1] - 1] == b.letters[b.start[w + 1] - 1]
                if b_credit[w] or not (starts_alike or ends_alike):
                    continue
                if starts_alike and (
                    _joins(a, v, a_credit, b, w, b1, b_credit)
                    or _joins(b, w, b_credit, a, v, a1, a_credit)
                ):
                    best = 0.0
                    break
                credit = _likeness(a, v, b, w)
                if credit > best:
                    best, partner = credit, w
            if best:
                a_credit[v] = b_credit[partner] = best
                # A slip makes a common word look rare.
                a_weight[v] = b_weight[partner] = min(a_weights[v], b_weights[partner])
        a_share, a_strays = _share(a_credit, a_weight, a.has_digit, a0, a1)
        b_share, b_strays = _share(b_credit, b_weight, b.has_digit, b0, b1)
        # Words that one cell adds say less against a match than words that the two disagree on.
        shares[pair] = (
            max(a_share, b_share) ** (1 - _ADDED) * min(a_share, b_share) ** _ADDED
            if a_share
            else 0.0
        )
        conflicts[pair] = a_strays and b_strays
    return shares, conflicts


@kernel
def _share(
    credit: Floats, weight: Floats, has_digit: Bools, first: int, last: int
) -> tuple[float, bool]:
    """The share of a cell that was found in the other, and whether a number was not."""
    found, total, strays = 0.0, 1e-12, False
    for w in range(first, last):
        found, total = found + credit[w] * weight[w], total + weight[w]
        strays |= has_digit[w] and credit[w] < 0.5
    return found / total, strays


@kernel
def _joins(
    a: Words, v: int, a_credit: Floats, b: Words, w: int, end: int, b_credit: Floats
) -> bool:
    """Credit word v if it is the words from w run together (`PS-LX350`), or their initials."""
    at, size = a.start[v], a.start[v + 1] - a.start[v]
    last, credit = w + 1, 1.0
    while last < end and b.start[last] - b.start[w] < size:
        last += 1
    is_found = last > w + 1 and b.start[last] - b.start[w] == size
    for k in range(size * is_found):
        is_found &= a.letters[at + k] == b.letters[b.start[w] + k]
    if not is_found and size > 1 and w + size <= end and not a.has_digit[v]:
        last, credit, is_found = w + size, 0.8, True
        for k in range(size):
            is_found &= a.letters[at + k] == b.letters[b.start[w + k]] and not b_credit[w + k]
    if is_found:
        a_credit[v] = credit
        for k in range(w, last):
            b_credit[k] = credit
    return is_found


@kernel
def _likeness(a: Words, v: int, b: Words, w: int) -> float:
    """The credit for two different words, if one may be the other mistyped or cut short."""
    x, y = a.start[v], b.start[w]
    m, n = a.start[v + 1] - x, b.start[w + 1] - y
    short, long = min(m, n), max(m, n)
    head = tail = 0
    while head < short and a.letters[x + head] == b.letters[y + head]:
        head += 1
    while head + tail < short and a.letters[x + m - 1 - tail] == b.letters[y + n - 1 - tail]:
        tail += 1
    if a.has_digit[v] or b.has_digit[w]:  # Another digit is another house or model.
        return 0.7 if short >= 4 and short in (head, tail) else 0.0
    rest = long - head - tail
    if rest == 2 and m == n:
        x, y = x + head, y + head
        rest -= a.letters[x] == b.letters[y + 1] and a.letters[x + 1] == b.letters[y]
    if rest == 1 and long >= 4:
        return 1 - 1 / long
    if head == short:
        return 0.8 if short > 1 else 0.7
    if not head or m == n or short > 5:
        return 0.6 if rest == 2 and long >= 7 else 0.0
    found = 0  # As in `blvd` and `intl`, the letters of one come in the same order in the other.
    for k in range(long):
        in_a, in_b = (found, k) if m < n else (k, found)
        found += found < short and a.letters[x + in_a] == b.letters[y + in_b]
    return 0.7 if found == short else 0.0


@kernel
def found_elsewhere(
    a: Words, weights: Floats, cells: Ints, bounds: Ints, keys: Ints, rows: Ints
) -> Floats:
    """The share of each cell that is among the words of a whole record of the other list."""
    shares = np.zeros(len(cells))
    for pair in range(len(cells)):
        found, total = 0.0, 1e-12
        for v in range(a.first[cells[pair]], a.first[cells[pair] + 1]):
            is_found = False
            for at in range(bounds[rows[pair]], bounds[rows[pair] + 1]):
                is_found |= keys[at] == a.keys[v]
            found, total = found + is_found * weights[v], total + weights[v]
        shares[pair] = found / total
    return shares
