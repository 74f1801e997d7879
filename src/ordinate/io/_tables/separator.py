"""Choosing the separator that makes a table of the first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ordinate.io._tables.numbers import TEXT, contents_of, is_number

_TWO_NUMBERS = re.compile(r"(?:^|\s)[-+0-9.]*[0-9]\s+[-+.]?[0-9]")
_ESCAPED = re.compile(r'(?:[^"]|"(?:\\"|[^"])*+"(?!"))*+')
_ENOUGH_CHARACTERS = 1000  # Of each line.


def records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """Split lines into cells. A space stands for any run of spaces and tabs."""
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(map(_doubling_quotes, lines), delimiter=separator, skipinitialspace=True)


def _doubling_quotes(line: str) -> str:
    """R's `write.table` puts a backslash before a quotation mark. A path may end in one too."""
    is_escaped = '\\"' in line and _ESCAPED.fullmatch(line)
    return (line.replace('\\"', '""') if is_escaped else line) + "\n"


class Attempt(NamedTuple):
    """How well one separator divides some lines. The greatest is the best."""

    divides_most: bool
    is_regular: bool  # All lines have the same number of cells.
    digits: int  # Characters that end up in numbers.
    agreeing: int  # Lines with the commonest number of cells.
    separator: str
    rows: list[list[str]]


def best_separator(lines: list[str]) -> Attempt | None:
    """None means that the lines are not divided."""
    lines = [line[:_ENOUGH_CHARACTERS] for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith(("#", "```"))] or lines
    tab, space = _try("\t", lines), _try(" ", lines)
    # Commas, semicolons and bars turn up in text, and tabs do not.
    best = tab if tab.divides_most else max(_try(mark, lines) for mark in "\t;,|")
    if not (best.divides_most or best.digits):
        return space if _is_numeric(space) or _is_quoted(space, lines) else None
    merged = sum(any(map(_holds_two_numbers, row)) for row in best.rows)
    is_doubtful = 2 * merged >= len(lines) or not best.divides_most
    is_doubtful &= 2 * sum(", " in line for line in lines) <= len(lines)  # "4," is no number there.
    # A header of words that divides like every row settles it, whatever spaces a phone number has.
    is_doubtful &= not best.is_regular or _has_numbers(best.rows[0])
    if is_doubtful and space.digits > best.digits and _is_numeric(space):
        return space
    return best


def _try(separator: str, lines: list[str]) -> Attempt:
    rows = [[cell.strip() for cell in row] for line in lines for row in records([line], separator)]
    divided = [row for row in rows if len(row) > 1]
    digits = sum(len(cell) for row in divided for cell in filter(None, row) if is_number(cell))
    agreeing = max(Counter(map(len, divided)).values(), default=0)
    return Attempt(
        2 * len(divided) > len(rows), agreeing == len(rows) > 0, digits, agreeing, separator, rows
    )


def _holds_two_numbers(cell: str) -> bool:
    return bool(_TWO_NUMBERS.search(cell)) and not is_number(cell)


def _has_numbers(row: list[str]) -> bool:
    return any(is_number(word) for cell in row for word in cell.split())


def _is_quoted(trial: Attempt, lines: list[str]) -> bool:
    """R's `write.table` quotes every word, which shows a table even where it has no numbers."""
    return trial.divides_most and all(line[0] == '"' and '" ' in line for line in lines[1:])


def _is_numeric(trial: Attempt) -> bool:
    """Names and addresses have spaces and digits too, but a table is mostly numbers."""
    contents = contents_of([cell for row in trial.rows[1:] or trial.rows for cell in row])
    if trial.digits and (contents == TEXT).mean() < 0.5:
        return True
    rows = [row for row in trial.rows[len(trial.rows) // 2 :] if row]
    numbers = [sum(map(is_number, row)) for row in rows]
    is_even = len({len(row) for row in rows}) == 1
    has_values = all(
        found > 1 or (found and is_number(row[-1]) and (len(row) == 3 or "." in row[-1]))
        for row, found in zip(rows, numbers, strict=True)
    )
    is_triangle = len({len(row) for row in trial.rows}) > 2 and all(
        found == len(row) - 1 for row, found in zip(rows, numbers, strict=True)
    )
    return bool(trial.digits) and ((is_even and has_values) or is_triangle)
