"""What reading is asked to do, and the runs of objects that it gives."""

import codecs
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ordinate._core.checks import check_choice
from ordinate._core.errors import InputError
from ordinate._inputs.dataset import PAIRWISE
from ordinate.io._tables.labels import find_column

KINDS = (*PAIRWISE, "features", "strings")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
_KINDS_OF_LAYOUT = {
    "table": ("features", "strings"),
    "long": ("features",),
    "matrix": PAIRWISE,
    "pairs": PAIRWISE,
    "phylip": PAIRWISE,
    "lines": ("strings",),
    "fasta": ("strings",),
}


class SeveralSubjectsError(InputError):
    """A file holds a matrix for each of several subjects."""


class Run(NamedTuple):
    """Some of a file's objects, with their lines, and a message for each bad one by its place."""

    ids: list[str]
    data: Any
    lines: Any
    faults: dict[int, str]


@dataclass
class Request:
    """The options of one reading, which a format may complete, and the notes that it gathers."""

    kind: str | None = None
    layout: str | None = None
    id: str | None = None
    ignore: Iterable[str] = ()
    set_aside: Iterable[str] = ()
    sheet: str | int | None = None
    column: Any = None  # A name, or several. Once made, it is the first of `columns`.
    absent: str | float | None = None
    header: bool | None = None
    diagonal: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    transpose: bool | None = None
    mixed: bool = False
    feature: str | None = None
    ids: list[str] = field(default_factory=list)
    is_turned: bool = False
    streaming: bool = False
    known: Sequence[str] = ()  # The names of a saved map's columns.
    was_turned: bool = False  # Whether the map's data were transposed.
    fills_zeros: bool = False  # Whether the format leaves out a feature that is all zeros.
    is_abundance: bool = False  # Whether it is a format of ecologists.
    notes: list[str] = field(default_factory=list)
    on_note: Callable[[str], None] | None = None
    on_unknown: Callable[[str], None] | None = None

    def __post_init__(self) -> None:
        self.ignore, self.set_aside = _names(self.ignore), _names(self.set_aside)
        self.layout = self.layout or (self.feature and "long")
        self.choose(self.column)
        if len(self.columns) > 1 and (self.wants_pairwise or self.layout == "long"):
            raise InputError("The values are in one column, and --column names several.")
        if self.kind is not None:
            check_choice("--kind", self.kind, KINDS)
        if self.layout is not None:
            check_choice("--layout", self.layout, _KINDS_OF_LAYOUT)
            if self.kind not in (None, *_KINDS_OF_LAYOUT[self.layout]):
                raise InputError(f"--layout {self.layout} cannot hold --kind {self.kind}.")
        if self.decimal is not None:
            self.decimal = {"point": ".", "comma": ","}.get(self.decimal, self.decimal)
            check_choice("--decimal", self.decimal, (".", ","))
        if self.separator is not None:
            self.separator = SEPARATORS.get(self.separator, self.separator)
            if len(self.separator) != 1 or self.separator in '"\r\n':
                raise InputError("--separator must be comma, semicolon, tab, space or a character.")
        if self.absent not in (None, "far", "missing"):
            self.absent = _finite(self.absent)
        if self.encoding is not None:
            try:
                "".encode(self.encoding), codecs.getincrementaldecoder(self.encoding)
            except (LookupError, UnicodeError):
                raise InputError(f"--encoding {self.encoding!r} is not a text encoding.") from None

    def choose(self, columns: str | Iterable[str] | None) -> None:
        self.columns = () if columns is None else _names(columns)
        self.column = self.columns[0] if self.columns else None

    @property
    def wants_pairwise(self) -> bool:
        return self.kind in PAIRWISE or self.layout in ("matrix", "pairs", "phylip")

    @property
    def allows_pairwise(self) -> bool:
        is_open = self.kind is None and self.layout is None and len(self.columns) < 2
        return self.wants_pairwise or is_open

    @property
    def allows_features(self) -> bool:
        return self.kind == "features" or not (self.kind or self.column or self.wants_pairwise)

    @property
    def turns_arrays(self) -> bool:
        return self.was_turned if self.transpose is None else self.transpose

    @property
    def pairwise_kind(self) -> str:
        return "similarity" if self.kind == "similarity" else "dissimilarity"

    def ignored_among(self, names: Sequence[str]) -> set[int]:
        ignored = set()
        for name in self.ignore:
            namesakes = {j for j, other in enumerate(names) if other == name}
            try:
                ignored |= namesakes or {find_column(names, name, "--ignore")}
            except InputError:
                if self.on_unknown is None:
                    raise
                self.on_unknown(name)
        return ignored

    def ids_for(self, own: list[str], done: int) -> list[str]:
        """Those of `--ids`, if any, for the objects that follow the first `done`."""
        if self.ids and len(self.ids) < done + len(own):
            raise InputError(f"It has more objects than the {len(self.ids):,} ids of --ids.")
        return self.ids[done : done + len(own)] or own

    def note(self, message: str) -> None:
        if message not in self.notes:
            self.notes.append(message)
            if self.on_note is not None:
                self.on_note(message)


def refuse(faults: dict[int, str]) -> None:
    if faults:
        raise InputError(faults[min(faults)])


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def _finite(value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"--absent must be 'far', 'missing' or a number, not {value!r}.")
    return number
