"""The cells below a header, whichever format they came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordinate._core.arrays import Bools, Floats, Ints
from ordinate._core.errors import InputError
from ordinate._core.memory import check_memory
from ordinate.io._limits import check_objects
from ordinate.io._tables.labels import distinct, repeated, unguard
from ordinate.io._tables.numbers import (
    EMPTY,
    MISSING,
    NUMBER,
    TEXT,
    Contents,
    NumberParser,
    is_number,
)


@dataclass(frozen=True)
class Heading:
    """What stands above the rows."""

    names: list[str] | None = None  # None if there is no header.
    last_title: str | None = None  # A lone cell just above: a title, or a triangle's first label.
    unit: str = "line"  # What a position in the file is called in messages.
    titles: list[int] = field(default_factory=list)
    directives: dict[str, list[str]] = field(default_factory=dict)  # QIIME's rows, by first cell.
    flags: list[str] = field(default_factory=list)  # The columns that start with true or false.
    caption: str | None = None  # A lone cell just above the header.

    def declares(self, directive: str, column: int) -> str:
        row = self.directives.get(f"#q2:{directive}", ())
        return row[column].lower() if column < len(row) else ""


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
        return self.values.shape[1]

    @property
    def has_header(self) -> bool:
        return self.heading.names is not None

    def name(self, column: int) -> str:
        name = f"V{column + 1}"
        return self.names[column] or (f"{name} (unnamed)" if name in self.names else name)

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

    def cell(self, row: int | np.integer, column: int) -> str:
        return self.text(column)[int(row)].as_py().strip()

    def strings(self, column: int) -> list[str]:
        return np.asarray(pc.utf8_trim_whitespace(self.text(column))).tolist()

    def label_cells(self, column: int) -> pa.Array:
        """Only text files carry the apostrophe that guards against formulas."""
        cells = pc.utf8_trim_whitespace(self.text(column))
        is_guarded = self.heading.unit == "line" and pc.starts_with(cells, "'").true_count
        return pa.array(map(unguard, cells.to_pylist())) if is_guarded else cells

    def labels(self, column: int) -> list[str]:
        return np.asarray(self.label_cells(column)).tolist()

    def variety(self, column: int) -> int:
        """How many different cells a column has."""
        is_rising = (self.values[1:, column] > self.values[:-1, column]).all()
        return len(self) if is_rising else len(self.text(column).unique())

    def where(self, row: int | np.integer) -> str:
        return f"{self.heading.unit} {self.lines[row]}"

    def not_a_number(self, row: int | np.integer, column: int) -> str:
        """The message for a cell that should be a number."""
        cell = self.cell(row, column)
        across = "row" if self.heading.unit == "column" else "column"
        name = f", {across} {self.names[column]!r}" if self.names[column] else ""
        place = self.where(row).capitalize() + name
        if not cell:
            return f"{place} is empty."
        is_foreign = self.contents[row, column] == TEXT and is_number(cell)
        advice = " Its decimal mark is not that of the rest: see --decimal." if is_foreign else ""
        return f"{place} holds {cell[:60]!r}, which is not a finite number.{advice}"

    def first_word(self, advice: str = "") -> str | None:
        """The message for the first cell that is neither a number nor a gap, if there is one."""
        if not (words := self.contents == TEXT).any():
            return None
        row, column = divmod(int(words.argmax()), self.width)
        if row == 0 and not self.has_header:
            advice = " If that row names the columns, pass --header."
        elif words[row].all() and self.width > 2 and self.heading.unit != "column":
            advice = " If that row describes the columns, which are objects, pass --transpose."
        return self.not_a_number(row, column) + advice

    def require_numbers(self, advice: str = "") -> None:
        if fault := self.first_word(advice):
            raise InputError(fault)

    def overlong_rows(self, width: int | None = None) -> dict[int, str]:
        """A message for each row with more cells than the header, whose cells may be shifted."""
        width = len(self.heading.names or ()) or width or self.width
        return {
            int(row): f"{self.where(row).capitalize()} has more cells than the table's {width:,} "
            "columns. A cell that holds the separator must be in quotation marks."
            for row in np.flatnonzero((self.contents[:, width:] != EMPTY).any(axis=1))
        }

    def rows(self, chosen: Any) -> "Table":
        """The rows in a slice or a mask."""
        is_run, text = isinstance(chosen, slice), self.text
        if len(self.lines[chosen]) == len(self):
            return self
        return replace(
            self,
            values=self.values[chosen],
            contents=self.contents[chosen],
            lines=self.lines[chosen],
            text=lambda column: text(column)[chosen] if is_run else text(column).filter(chosen),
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

    def headed(self, heading: Heading) -> "Table":
        """With the heading's names, and empty cells for those that none of these rows reaches."""
        names = heading.names or [f"V{column + 1}" for column in range(self.width)]
        table = self.widened(len(names))
        return replace(table, heading=heading, names=names + [""] * (table.width - len(names)))

    def renamed(self, heading: Heading) -> "Table":
        """With a heading whose header is the names that the columns have now."""
        return replace(self, heading=replace(heading, names=self.names))

    def with_distinct_names(self, ignored: Iterable[str]) -> "Table":
        """Two genes may share a name. Numbers that repeat are more likely a row of data."""
        kept = {"", *ignored, *filter(is_number, repeated(self.names))}
        pairs = zip(self.names, distinct(self.names), strict=True)
        return replace(self, names=[name if name in kept else new for name, new in pairs])

    def widened(self, width: int) -> "Table":
        if self.width >= width:
            return self
        shape, blank = (len(self), width - self.width), pa.repeat("", len(self))
        padding = from_numbers(np.full(shape, np.nan), self.lines, lambda _: blank, gap=EMPTY)
        return side_by_side([self, padding]).headed(self.heading)


def from_numbers(values: Floats, lines: Ints, text: Any = None, *, gap: int = MISSING) -> Table:
    def printed(column: int) -> pa.Array:
        return pa.array(values[:, column], from_pandas=True).cast(pa.string()).fill_null("")

    contents = NUMBER - np.isnan(values).view(np.uint8) * np.uint8(NUMBER - gap)
    return Table(Heading(), [""] * values.shape[1], values, contents, lines, text or printed)


def from_text(columns: Sequence[pa.Array], lines: Ints, parser: NumberParser | None) -> Table:
    """Without a parser, the cells stay text whatever they look like."""
    cells, shape = pa.concat_arrays(columns), (len(columns), len(lines))
    if parser is None:
        values = np.full(len(cells), np.nan)
        contents = np.where(pc.binary_length(cells), TEXT, EMPTY).astype(np.uint8)
    else:
        values, contents = parser.parse(cells, len(lines))
    parsed = values.reshape(shape).T, contents.reshape(shape).T
    return Table(Heading(), [""] * len(columns), *parsed, lines, columns.__getitem__)


def side_by_side(tables: Sequence[Table]) -> Table:
    sources = [(table.text, column) for table in tables for column in range(table.width)]
    return replace(
        tables[0],
        names=[name for table in tables for name in table.names],
        values=np.concatenate([table.values.T for table in tables]).T,
        contents=np.concatenate([table.contents.T for table in tables]).T,
        text=lambda column: sources[column][0](sources[column][1]),
    )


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
    tables = [table.widened(widest.width) for table in tables]
    if any(table.names != widest.names for table in tables):
        raise InputError("Its lists are not all of one length. Pass --ignore for their column.")
    texts = [table.text for table in tables]
    return replace(
        widest,
        values=np.concatenate([table.values.T for table in tables], axis=1).T,
        contents=np.concatenate([table.contents.T for table in tables], axis=1).T,
        lines=np.concatenate([table.lines for table in tables]),
        text=lambda j: pa.concat_arrays([text(j).cast(pa.large_string()) for text in texts]),
    )
