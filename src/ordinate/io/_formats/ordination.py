"""The ordination format of scikit-bio and QIIME 2."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats
from ordinate._core.errors import InputError, listing
from ordinate._core.words import axis_names
from ordinate._inputs.dataset import Dataset
from ordinate.io._limits import check_objects
from ordinate.io._request import Request
from ordinate.io._tables.labels import guard, unguard
from ordinate.io._text import Lines


def read_ordination(lines: Lines, request: Request) -> Dataset:
    """The coordinates of the sites, as features."""
    sections = (re.fullmatch(r"Site\s+([0-9]{1,18})\s+([0-9]{1,9})\s*", line) for line in lines)
    size = next(filter(None, sections), None)
    if size is None or not int(size[1]) or not int(size[2]):
        raise InputError("The ordination holds no coordinates of sites.")
    n, n_axes = int(size[1]), int(size[2])
    check_objects(n)
    ids, rows = [], []
    for line in islice(filter(str.strip, lines), n):
        name, *cells = line.rstrip().split("\t")
        try:
            rows.append(np.array(cells, dtype=float).reshape(n_axes))
        except ValueError:
            raise InputError(f"Line {lines.number} is not an id and {n_axes:,} numbers.") from None
        ids.append(unguard(name.strip()))
    if len(ids) < n:
        raise InputError(f"It ends after {len(ids):,} of its {n:,} sites.")
    return Dataset(ids, pd.DataFrame(np.array(rows), ids, axis_names(n_axes)), "features")


def ordination_lines(
    ids: Sequence[str],
    coordinates: Floats,
    eigenvalues: Floats | None,
    shares: Floats | None,
    *,
    species: pd.DataFrame | None = None,
    raw: bool = False,
) -> Iterator[str]:
    """The lines of the file. Every reader needs a value for each axis, even from a stress model."""
    n, n_axes = coordinates.shape
    if eigenvalues is None:  # For principal coordinates, these sums are the eigenvalues.
        eigenvalues = np.square(coordinates - coordinates.sum(axis=0) / max(1, n)).sum(axis=0)
    if shares is None and len(eigenvalues) > n_axes:
        shares = eigenvalues / (eigenvalues[eigenvalues > 0].sum() or 1)
    if shares is None:  # The axes alone do not tell the total. QIIME 2 writes this for t-SNE.
        shares = np.full(n_axes, np.nan)
    for title, numbers in (("Eigvals", eigenvalues), ("Proportion explained", shares)):
        if len(numbers) < n_axes:
            raise InputError(f"{title} needs a value for each of the {n_axes} axes.")
        yield from (f"{title}\t{n_axes}", "\t".join(map(repr, numbers[:n_axes].tolist())), "")
    species = pd.DataFrame() if species is None else species
    yield from _section("Species", list(map(str, species.index)), species.to_numpy(float), raw)
    yield from _section("Site", ids, coordinates, raw)
    yield from ("Biplot\t0\t0", "", "Site constraints\t0\t0")


def _section(title: str, ids: Sequence[str], points: Floats, raw: bool) -> Iterator[str]:
    if broken := [name for name in ids if re.search(r"[\t\r\n]", name)]:
        raise InputError(
            f"The ordination format cannot hold the tab or line end in {listing(broken)}."
        )
    if not all(map(str.strip, ids)):
        raise InputError("The ordination format cannot hold a blank id.")
    # It cannot escape a quote, and a spreadsheet takes those off before it looks for a formula.
    if not raw and (quoted := [name for name in ids if re.match(r'"+\s*[=+\-@]', name)]):
        raise InputError(
            f"In the ordination format, a spreadsheet would run {listing(quoted)} as a formula. "
            "Write .csv, or pass --raw-ids."
        )
    yield f"{title}\t{len(ids)}\t{points.shape[1]}"
    for name, row in zip(ids, points, strict=True):
        yield "\t".join([name if raw else guard(name), *map(repr, row.tolist())])
    yield ""
