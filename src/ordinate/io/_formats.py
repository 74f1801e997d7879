"""Telling which reader a source needs."""

from collections.abc import Iterator

from ordinate._core.errors import InputError
from ordinate.io import _delimited, _excel, _npy, _parquet
from ordinate.io._dataset import Request
from ordinate.io._labels import is_id_name, is_string_name
from ordinate.io._numbers import is_number
from ordinate.io._ordination import is_ordination
from ordinate.io._phylip import starts_with_size
from ordinate.io._separator import best_separator
from ordinate.io._source import Source
from ordinate.io._table import Table
from ordinate.io._text import Lines

_OTHER_FORMATS = ('{"', "{\n", "[{", "[[", "<?xml", "<!DOCTYPE", "<html", "#NEXUS")


def binary_tables(source: Source, request: Request, *, streaming: bool = False) -> Iterator[Table]:
    if request.layout in ("phylip", "fasta"):
        raise InputError(f"--layout {request.layout} needs a text file.")
    if source.format == "excel":
        return _excel.read_tables(source, request)
    if source.format == "parquet":
        return _parquet.read_tables(source, streaming=streaming)
    return _npy.read_tables(_npy.load(source))


def text_layout(lines: Lines, source: Source, request: Request) -> str:
    """One of `phylip`, `ordination`, `fasta`, `lines` and `cells`, from the first lines."""
    if not lines.skip_blanks():
        raise InputError("It is empty.")
    if request.layout in ("phylip", "fasta", "lines"):
        return request.layout
    head = _delimited.head_of(lines)
    if request.layout or request.column is not None or request.separator:
        return "cells"
    if head[0].startswith(">") and request.kind in (None, "strings"):
        return "fasta"
    if is_ordination(head[0]) and request.kind in (None, "features"):
        return "ordination"
    if starts_with_size(head) and request.allows_pairwise:
        return "phylip"
    if f"{head[0].strip()}\n".startswith(_OTHER_FORMATS) and request.kind != "strings":
        raise InputError("It looks like JSON, XML or NEXUS. Export it as CSV first.")
    if request.kind not in (None, "strings") or request.id is not None or request.header:
        return "cells"
    return "cells" if _is_table(head, source, request) else "lines"


def _is_table(head: list[str], source: Source, request: Request) -> bool:
    trial = best_separator(head)
    if trial is None:
        if request.kind is None and all(
            is_number(line.strip()) for line in head[1:] if line.strip()
        ):
            return len(head) > 1 or is_number(head[0].strip())
        return source.is_named_as_table
    if request.kind is None and trial.digits and trial.divides_most:
        return True
    if trial.separator == " " or not trial.divides_most:
        return source.is_named_as_table and trial.separator != " "
    # "Lovelace, Ada" on each line is a string, unless something marks the file as a table.
    is_headed = any(is_id_name(cell) or is_string_name(cell) for cell in trial.rows[0])
    return source.is_named_as_table or is_headed or (trial.separator == "\t" and trial.is_regular)
