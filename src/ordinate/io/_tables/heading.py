"""Finding the header among the first rows: titles and comments may come before it, units after."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ordinate._core.errors import InputError
from ordinate._inputs.cells import FALSE, TRUE
from ordinate._inputs.ids import Matcher
from ordinate.io._request import Request
from ordinate.io._tables import qualtrics
from ordinate.io._tables.labels import is_id_name, is_string_name, may_name_ids, unguard
from ordinate.io._tables.numbers import EMPTY, NUMBER, TEXT, contents_of
from ordinate.io._tables.table import Heading

HEAD_ROWS, FEWEST_ROWS = 50, 8  # To look at, and to judge by.
_UNITS = re.compile(r"units?:?|#q2:\w+|[(\[].*[)\]]", re.IGNORECASE)


@dataclass(frozen=True)
class TableStart:
    heading: Heading
    first_row: int  # Of the data, among the rows that were looked at.
    margin: int  # Empty columns on the left.


def find_start(
    rows: Sequence[list[str]], lines: Sequence[int], unit: str, request: Request
) -> TableStart:
    """Sort the first rows, none of them empty, into titles, a header and data."""
    head = _Head(rows, lines, unit)
    top = None if request.header is False else head.header_of_words(request)
    has_header = top is not None
    if top is None:
        top = head.after_titles()
        has_header = head.is_header(top, request) if request.header is None else request.header
    first = head.after_units(top) if has_header else top
    if request.header is not False and (survey := qualtrics.header_rows(head.cells, request)):
        top, first, has_header = survey.start, survey.stop, True
    margin = int(head.filled[top:].any(axis=0).argmax())
    above = (row for row in range(first) if not head.cells[row][0].startswith("#q2:"))
    skipped = [lines[row] for row in above if not (has_header and row == top)]
    is_lone = top > 0 and head.counts[top - 1] == 1 and head.filled[top - 1, margin]
    lone = head.cells[top - 1][margin] if is_lone else None
    if has_header:
        names = _with_corner(head.cells[top][margin:], [row[margin:] for row in head.cells[first:]])
        directives = {row[0]: row for row in head.cells if row[0].startswith("#q2:")}
        below = zip(names, [*head.cells, []][first][margin:], strict=False)
        flags = [name for name, cell in below if cell.lower() in TRUE + FALSE]
        heading = Heading(list(map(unguard, names)), None, unit, skipped, directives, flags, lone)
        return TableStart(heading, first, margin)
    return TableStart(Heading(None, lone, unit, skipped), first, margin)


class _Head:
    """The first rows, and what their cells hold."""

    def __init__(self, rows: Sequence[list[str]], lines: Sequence[int], unit: str) -> None:
        self.cells = [[cell.strip() for cell in row] for row in rows]
        self.places = [f"{unit} {line}" for line in lines]
        lengths = np.array([len(row) for row in rows])
        is_written = np.arange(lengths.max()) < lengths[:, None]
        self.contents = np.full(is_written.shape, EMPTY, np.uint8)
        self.contents[is_written] = contents_of([cell for row in self.cells for cell in row])
        self.filled = self.contents != EMPTY
        self.counts = self.filled.sum(axis=1)
        self.has_numbers = (self.contents == NUMBER).any(axis=1)
        self.is_comment = np.array([next(filter(None, row)).startswith("#") for row in self.cells])

        # What most rows with numbers look like is what the data look like.
        sample = np.flatnonzero(self.has_numbers & ~self.is_comment)
        body = self.contents[sample[len(sample) > 1 :]] if len(sample) else self.contents
        self.numeric = (body == NUMBER).sum(axis=0) > (body == TEXT).sum(axis=0)
        self.width = int((self.counts[sample] if len(sample) else self.counts).max())
        self.left = int((body[len(body) // 2 :] != EMPTY).any(axis=0).argmax())

    def _words(self, row: int) -> list[str]:
        """The words in the columns of numbers, of a row that may lack its first cell."""
        cells = self.cells[row]
        shift = int(len(cells) + 1 == len(self.cells[-1]) and not self.has_numbers[row])
        columns = np.flatnonzero(np.roll(self.numeric, -shift) & (self.contents[row] == TEXT))
        return [cells[column] for column in columns]

    def _is_narrow(self, row: int) -> bool:
        return self.counts[row] < min(self.width, max(3, self.width / 2))

    def header_of_words(self, request: Request) -> int | None:
        """The row that names the columns of numbers, or the columns of a table of text."""
        named = {request.id, request.column} - {None}
        known, candidates = set(request.known), list[int]()
        if known <= set(map(str, range(len(known) + 1))):  # Data may count so too.
            known = set()
        for row, cells in enumerate(self.cells):
            is_wide = self.counts[row] >= min(self.width - 1, max(3, self.width / 2))
            is_wide &= self.counts[row] > 1 or self.width == 1 or not self.filled[row, self.left]
            starts_with_id = is_id_name(cells[0]) and self.counts[row] >= self.width
            starts_with_id &= not (self.has_numbers[row] or (request.transpose and candidates))
            if (
                (is_wide and named & set(cells))
                or starts_with_id
                or (known and known <= set(cells))
            ):
                return row
            if is_wide and 2 * len(self._words(row)) >= max(1, self.numeric.sum()):
                candidates.append(row)
            elif self.has_numbers[row] and not (self.is_comment[row] or self._is_narrow(row)):
                break
        if not self.numeric.any() and not self.has_numbers.any():
            wide = np.flatnonzero((self.counts > self.width / 2) & ~self.is_comment)
            return int(wide[0]) if len(wide) and self.width > 1 else None

        def merit(row: int) -> tuple[bool, int, bool, bool]:
            # A row of groups or of units repeats itself, and prose need not fit the columns.
            fits = not self.filled[row, self.left + self.width :].any()
            distinct = len({*self._words(row), *self.cells[row][self.left + 1 :]} - {""})
            is_full = len(self.cells[row]) >= len(self.cells[-1])
            return fits or not self.is_comment[row], distinct, not self.is_comment[row], is_full

        best = max(candidates, key=merit, default=None)
        if best is not None and self.is_comment[best] and not merit(best)[0]:
            return None
        return best

    def _heads_ids(self, row: int) -> bool:
        return is_id_name(self.cells[row][0]) and not self._is_narrow(row)

    def after_titles(self) -> int:
        for row in range(len(self.cells)):
            is_prose = self.is_comment[row] and (self._is_narrow(row) or not self.has_numbers[row])
            is_title = self._is_narrow(row) and (self.contents[row, self.filled[row]] == TEXT).all()
            if not (is_prose or is_title) or self._heads_ids(row):
                return row
        return 0

    def after_units(self, header: int) -> int:
        first = header + 1
        while first < min(header + 3, len(self.cells) - 1) and not self.has_numbers[first]:
            is_unlabelled = not self.filled[first, self.left] and self.filled[-1, self.left]
            words = [cell for cell in self.cells[first] if cell]
            is_units = is_unlabelled or bool(_UNITS.fullmatch(words[0]))
            if not (is_units and self.numeric.any()):
                break
            first += 1
        return first

    def is_header(self, row: int, request: Request) -> bool:
        """Whether a row of numbers, or nearly so, names the columns."""
        cells, below = self.cells[row][self.left :], self.cells[row + 1 :]
        if not cells or not self.has_numbers[row]:
            return bool(cells) and (may_name_ids(cells[0]) or is_string_name(cells[0]))
        if is_id_name(cells[0]):
            return True
        if not below:
            return False
        labels = [other[self.left] if len(other) > self.left else "" for other in below]
        names = [cell for cell in cells[1:] if cell]
        are_distinct = len(set(labels)) == len(labels) and len(set(names)) == len(names)
        if are_distinct and all(labels):
            is_short = all(len(other) == len(self.cells[row]) + 1 for other in below)
            if not cells[0] or may_name_ids(cells[0]) or (is_short and len(below) > 1):
                return True
            is_word = self.contents[row, self.left] == TEXT
            if (is_word and all(map(str.isdigit, labels))) or _label_a_matrix(cells, labels, below):
                return True
        return are_distinct and self._counts_up(row)

    def _counts_up(self, row: int) -> bool:
        """Years and wavelengths name columns, and rise along their row as the data do not."""
        try:
            numbers = np.array(
                [
                    [float(cells[column]) for column in np.flatnonzero(self.numeric)]
                    for cells in self.cells[row:]
                ]
            )
        except (ValueError, IndexError):
            return False
        with np.errstate(all="ignore"):
            steps = np.diff(numbers, axis=1)
        first, rest = numbers[0], numbers[1:]
        if len(first) < 2 or len(rest) < 2 or not (steps[0] > 0).all():
            return False
        is_even = (steps[0] == (steps[0, 0] if len(first) > 2 else 1)).all()
        if not (is_even and (first == np.round(first)).all()) and len(first) < 8:
            return False
        if (steps[1:] > 0).all(axis=1).mean() > 0.5 and first.min() <= rest.max():
            return False
        if first.min() > rest.max() or list(first) == list(range(max(4, len(first)))):
            # Unless it is the first row of a matrix of points along a line.
            return len(rest) + 1 != len(first) or list(numbers[:, 0]) != list(first)
        if self.numeric[self.left]:
            return False
        raise InputError(
            f"The numbers on {self.places[row]} rise like the names of columns, but may be data. "
            "Pass --header or --no-header."
        )


def _label_a_matrix(cells: list[str], labels: list[str], below: list[list[str]]) -> bool:
    """Whether a row repeats the first column, as labels do and the first row of a matrix does."""
    names = [cell for cell in cells[1:] if cell]
    if len(labels) > 2 and labels == cells[: len(labels)]:
        return True
    if len(labels) < max(2, min(len(names), FEWEST_ROWS)) or not set(labels) <= set(names):
        return False
    # An unlabelled symmetric matrix repeats itself too, but its corner is like its diagonal.
    diagonal = below[0][1:2]
    return diagonal != cells[:1] and all(label.isdigit() for label in labels[:2])


def _with_corner(names: list[str], rows: list[list[str]]) -> list[str]:
    """R's `write.table` and many matrices have no name above their labels."""
    rows = [row for row in rows if row]
    if not rows or not names or not names[0]:
        return names
    labels = [row[0] for row in rows]
    longer = [len(row) == len(names) + 1 and bool(row[-1]) for row in rows]
    positions = Matcher(names).positions(labels)
    is_short = (
        (np.mean(longer) > 0.5 and len(set(labels)) == len(labels) and not is_id_name(names[0]))
        or (any(longer) and (positions >= 0).mean() >= 0.5)
        or (list(positions[:2]) == [0, 1] and contents_of(labels)[0] == TEXT)
        or (len(labels) > 2 and labels == names[: len(labels)])
    )
    return ["", *names] if is_short else names
