"""The cells below a header, whichever format they came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.errors import InputError
from ordinate.io._labels import unguard
from ordinate.io._limits import check_memory, check_objects
from ordinate.io._numbers import EMPTY, MISSING_WORDS, NUMBER, TEXT, Contents, is_number


@dataclass(frozen=True)
class Heading:
    """What stands above the rows."""

    names: list[str] | None = None  # None if there is no header.
    last_title: str | None = None  # A lone cell just above: a title, or a triangle's first label.
    unit: str = "line"  # What a position in the file is called in messages.
    titles: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Table:
    """Rows × columns of cells, each seen both as a number and as text."""

    heading: Heading
    names: list[str]  # Blank where the header is, and V1, V2, … if there is none.
    values: Floats
    contents: Contents
    lines: Ints
    text: Callable[[int], pa.Array]  # A column as it was written.

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def has_header(self) -> bool:
        return self.heading.names is not None

    def tally(self, content: int) -> Ints:
        """How many cells of each column hold this."""
        return self._tallies[content]

    @cached_property
    def _tallies(self) -> list[Ints]:
        mixed = np.flatnonzero((self.contents != NUMBER).any(axis=0))
        tallies = np.zeros((4, self.width), np.intp)
        tallies[NUMBER] = len(self)
        contents = self.contents[:, mixed]
        tallies[:, mixed] = [(contents == content).sum(axis=0) for content in range(4)]
        return list(tallies)

    def text_columns(self) -> Bools:
        """The columns with more words than numbers. Any other word is a fault in its cell."""
        return self.tally(TEXT) > self.tally(NUMBER)

    def number_columns(self) -> Bools:
        return (self.tally(NUMBER) > 0) & ~self.text_columns()

    def filled_columns(self) -> Bools:
        return self.tally(EMPTY) < len(self)

    def strings(self, column: int) -> list[str]:
        return pc.utf8_trim_whitespace(self.text(column)).to_pylist()

    def labels(self, column: int) -> list[str]:
        return self.unguarded(self.strings(column))

    def unguarded(self, cells: list[str]) -> list[str]:
        """Only text files carry the apostrophe that guards against formulas."""
        if self.heading.unit != "line":
            return cells
        return [unguard(cell) if cell[:1] == "'" else cell for cell in cells]

    def where(self, row: int | np.integer) -> str:
        return f"{self.heading.unit} {self.lines[row]}"

    def not_a_number(self, row: int | np.integer, column: int) -> str:
        """The message for a cell that should be a number."""
        cell = self.text(column)[int(row)].as_py().strip()
        name = f", column {self.names[column]!r}" if self.names[column] else ""
        place = self.where(row).capitalize() + name
        if not cell:
            return f"{place} is empty."
        is_foreign = self.contents[row, column] == TEXT and is_number(cell)
        advice = " Its decimal mark is not that of the rest: see --decimal." if is_foreign else ""
        return f"{place} holds {cell[:60]!r}, which is not a finite number.{advice}"

    def require_numbers(self, advice: str = "") -> None:
        if (words := self.contents == TEXT).any():
            row, column = divmod(int(words.argmax()), self.width)
            if row == 0 and not self.has_header:
                advice = " If that row names the columns, pass --header."
            raise InputError(self.not_a_number(row, column) + advice)

    def rows(self, chosen: Any) -> "Table":
        """The rows in a slice or a mask."""
        if not isinstance(chosen, slice) and chosen.all():
            return self
        if isinstance(chosen, slice) and len(range(len(self))[chosen]) == len(self):
            return self
        positions, text = np.arange(len(self))[chosen], self.text
        return replace(
            self,
            values=self.values[chosen],
            contents=self.contents[chosen],
            lines=self.lines[chosen],
            text=lambda column: text(column).take(positions),
        )

    def columns(self, chosen: Iterable[int]) -> "Table":
        positions, text = [int(column) for column in chosen], self.text
        index: Any = positions
        if positions and positions == list(range(positions[0], positions[-1] + 1)):
            index = slice(positions[0], positions[-1] + 1)  # A view, which takes no memory.
        return replace(
            self,
            names=[self.names[column] for column in positions],
            values=self.values[:, index],
            contents=self.contents[:, index],
            text=lambda column: text(positions[column]),
        )

    def widened(self, names: list[str]) -> "Table":
        """With empty cells for those of `names` that none of these rows reaches."""
        width, text, n_rows = self.width, self.text, len(self)
        if width >= len(names):
            return self
        padding = [(0, 0), (0, len(names) - width)]
        return replace(
            self,
            names=names,
            values=np.pad(self.values, padding, constant_values=np.nan),
            contents=np.pad(self.contents, padding, constant_values=EMPTY),
            text=lambda column: text(column) if column < width else blank_column(n_rows),
        )

    def frame(self, columns: Sequence[int]) -> pd.DataFrame:
        """Some columns as metadata: numbers where nothing is lost by that, and otherwise text."""
        frame = pd.DataFrame({column: self._series(column) for column in columns})
        names = [self.names[column] or f"V{column + 1}" for column in columns]
        return frame.set_axis(names, axis="columns").reindex(range(len(self)))

    def _series(self, column: int) -> pd.Series:
        contents, values = self.contents[:, column], self.values[:, column]
        text = pc.utf8_trim_whitespace(self.text(column))
        is_code = pc.any(pc.match_substring_regex(text, "^0[0-9]|^[0-9]{16,}$")).as_py()
        if is_code or (contents == TEXT).any():
            # "None" and "-" can be the levels of a factor.
            blanks = pa.array(["", *(word for word in MISSING_WORDS if word != "none")])
            return pc.if_else(pc.is_in(pc.ascii_lower(text), blanks), None, text).to_pandas()
        is_whole = (np.abs(values) < 2**53).all() and (values == np.round(values)).all()
        return pd.Series(values.astype(np.int64 if is_whole else float))


def column_names(heading: Heading, width: int) -> list[str]:
    if heading.names is None:
        return [f"V{column + 1}" for column in range(width)]
    return heading.names + [""] * (width - len(heading.names))


def blank_column(n_rows: int) -> pa.Array:
    return pa.repeat("", n_rows)


def check_padding(n_rows: int, width: int, n_cells: int) -> None:
    """Rows of unequal length are padded to the longest, which one stray line can make vast."""
    if n_rows * width > max(2**24, 8 * n_cells):
        raise InputError(f"One row has {width:,} cells, and most of the others have far fewer.")


def joined(pieces: Iterable[Table]) -> Table:
    """One table from runs of its rows."""
    tables, n_rows = [], 0
    for table in pieces:
        tables.append(table)
        n_rows += len(table)
        check_objects(n_rows)
    if not n_rows:
        raise InputError("It has no rows of data.")
    if len(tables) == 1:
        return tables[0]
    widest = max(tables, key=lambda table: table.width)
    check_padding(n_rows, widest.width, sum(table.values.size for table in tables))
    check_memory(9 * n_rows * widest.width, "The table")
    values = np.full((n_rows, widest.width), np.nan, order="F")
    contents = np.full(values.shape, EMPTY, np.uint8, order="F")
    lines = np.concatenate([table.lines for table in tables])
    parts = [(table.text, table.width, len(table)) for table in tables]
    heading, names = widest.heading, widest.names
    while tables:
        table = tables.pop()
        place = np.s_[n_rows - len(table) : n_rows, : table.width]
        values[place], contents[place] = table.values, table.contents
        n_rows -= len(table)

    def text(column: int) -> pa.Array:
        runs = [get(column) if column < width else blank_column(n) for get, width, n in parts]
        return pa.concat_arrays([run.cast(pa.large_string()) for run in runs])

    return Table(heading, names, values, contents, lines, text)
