"""The shapes in which a matrix is written, and how each becomes the whole square."""

import numpy as np

from ordinate._core.arrays import Bools, Floats
from ordinate._core.errors import InputError, warn
from ordinate._core.words import plural
from ordinate.io._request import Request

_CORNER = 500  # So many objects show what a large matrix is like.


def unwritten_half(values: Floats, *, zeros: bool = True) -> str | None:
    """Which half of a square is blank, or all `zeros`, while the other holds something."""
    if len(values) > _CORNER:
        corner = np.nan_to_num(values[:_CORNER, :_CORNER])
        if np.tril(corner, -1).any() and np.triu(corner, 1).any():
            return None
    unwritten = np.isnan(values)
    if zeros:
        unwritten |= values == 0
    lower = np.tri(len(values), k=-1, dtype=bool)
    lower_is, upper_is = unwritten.all(where=lower), unwritten.all(where=lower.T)
    if lower_is == upper_is:
        return unwritten_half(values, zeros=False) if zeros and lower_is else None
    return "lower" if lower_is else "upper"


def is_symmetric(values: Floats) -> bool:
    """Up to the rounding of a printed table, wherever both directions are known."""
    corner = values[:_CORNER, :_CORNER]
    both = np.isfinite(corner) & np.isfinite(corner.T)
    np.fill_diagonal(both, False)
    with np.errstate(over="ignore"):
        return bool(both.any()) and np.allclose(corner[both], corner.T[both], rtol=1e-2, atol=0)


def has_null_diagonal(values: Floats) -> bool:
    """Whether the diagonal is blank or zero, up to round-off."""
    diagonal = np.abs(np.nan_to_num(values.diagonal()))
    return bool((diagonal <= 1e-6 * np.abs(np.nan_to_num(values[:_CORNER])).max()).all())


def has_top_diagonal(values: Floats) -> bool:
    """Whether the diagonal is constant and above the rest, as that of most similarities is."""
    diagonal = values.diagonal()
    return bool((diagonal == diagonal[0]).all() and not (values > diagonal[0]).any())


def looks_pairwise(values: Floats) -> bool:
    return len(values) > 1 and (
        has_null_diagonal(values)
        or is_symmetric(values)
        or (len(values) > 2 and (has_top_diagonal(values) or unwritten_half(values) is not None))
    )


def is_surely_pairwise(values: Floats) -> bool:
    """Whether even a small block of counts is unlikely to look so much like a matrix by chance."""
    n, n_filled = len(values), np.count_nonzero(np.nan_to_num(values))
    if n > 4 and has_null_diagonal(values) and n_filled > 0.95 * n * (n - 1):
        return True
    is_mirrored = is_symmetric(values) or unwritten_half(values) is not None
    is_even = has_null_diagonal(values) or has_top_diagonal(values)
    is_varied = n_filled >= n * (n - 1) / 2 and np.nanmin(values) < np.nanmax(values)
    return bool(is_mirrored and is_even and is_varied)


def right_aligned(values: Floats, filled: Bools) -> Floats:
    """An upper triangle whose rows start at the margin, moved to its place. Else the same array."""
    n_rows, width = values.shape
    if filled[-1, 1:].any():
        return values
    lengths = np.where(filled.any(axis=1), width - filled[:, ::-1].argmax(axis=1), 0)
    expected = lengths[0] - np.arange(n_rows)
    is_staircase = (lengths <= expected).all() and (lengths == expected).mean() > 0.75
    if (
        n_rows < 2
        or not is_staircase
        or expected[-1] not in (0, 1)
        or lengths[0] < max(2, width - 1)
    ):
        return values
    moved = np.full(values.shape, np.nan)
    for row, length in enumerate(expected):
        moved[row, width - length :] = values[row, :length]
    return moved


def squared(values: Floats) -> Floats | None:
    """A triangle without a diagonal has an empty row and column. Restore one that was left out."""
    n_rows, width = values.shape
    if abs(n_rows - width) != 1 or min(n_rows, width) < 1:
        return values if n_rows == width else None
    for blank_half in ("upper", "lower"):
        before = int((blank_half == "upper") == (n_rows < width))
        padding = [(before, 1 - before), (0, 0)]
        square = np.pad(
            values, padding if n_rows < width else padding[::-1], constant_values=np.nan
        )
        if np.isnan(square.diagonal()).all() and unwritten_half(square, zeros=False) == blank_half:
            return square
    return None


def includes_diagonal(triangle: Floats, request: Request) -> bool:
    """Whether the long side of a triangle compares each object with itself."""
    if request.diagonal is not None:
        return request.diagonal
    if has_null_diagonal(triangle) or has_top_diagonal(triangle):
        return True
    edge = triangle.diagonal()
    is_peak = edge >= np.fmax(np.fmax.reduce(triangle, axis=0), np.fmax.reduce(triangle, axis=1))
    if (edge == 0).mean() >= 0.5 or (request.kind == "similarity" and is_peak.all()):
        raise InputError(
            f"This triangle may hold {len(edge):,} objects with their diagonal, or "
            f"{len(edge) + 1:,} without it. Pass --diagonal or --no-diagonal."
        )
    return False


def with_diagonal(triangle: Floats, blank_half: str) -> Floats:
    padding = [(1, 0), (0, 1)]
    return np.pad(
        triangle, padding if blank_half == "upper" else padding[::-1], constant_values=np.nan
    )


def fill_diagonal(values: Floats, request: Request) -> None:
    """Zeros where it is unwritten. Then only their range can show that values are similarities."""
    if request.kind == "similarity" or not (unknown := np.isnan(values.diagonal())).any():
        return
    corner = values[:_CORNER, :_CORNER]
    known = corner[corner > 0]  # Tools write 0 for genomes that are too far apart to compare.
    if (
        request.kind is None
        and unknown.all()
        and len(known)
        and 60 <= known.min() <= known.max() <= 100
    ):
        warn(
            f"The values lie between {known.min():g} and {known.max():g}, and look like "
            "similarities in percent, such as ANI. If they are, the map is inside out: pass "
            "--kind similarity --max-similarity 100. If not, pass --kind dissimilarity."
        )
    np.fill_diagonal(values, np.where(unknown, 0, values.diagonal()))


def completed(values: Floats, request: Request) -> Floats:
    """Fill in, in place, each pair that is written in one direction only."""
    n = len(values)
    if half := unwritten_half(values):
        target = np.tri(n, k=-1, dtype=bool)
        target = target if half == "lower" else target.T
        filling = "all zeros" if (values == 0).any(where=target) else "blank"
        np.copyto(values, values.T, where=target)
        request.note(f"The {half} half is {filling}, so the other half was mirrored.")
    unknown = np.isnan(values)
    if unknown.any():
        if one_way := int((unknown & ~unknown.T).sum()):
            np.copyto(values, values.T, where=unknown)
            request.note(f"{plural(one_way, 'pair')} given in one direction only stood for both.")
        fill_diagonal(values, request)
        if missing := int(np.triu(unknown & unknown.T, 1).sum()):
            request.note(f"Missing: {missing:,} of {plural(n * (n - 1) // 2, 'pair')}.")
    return values
