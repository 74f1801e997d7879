"""Recognising a file's format, before any layout is guessed, and handing it to its reader."""

import re
from collections.abc import Callable, Iterator

from ordinate._core.errors import InputError
from ordinate._inputs.dataset import Dataset
from ordinate.io._formats import (
    arrow,
    distances,
    excel,
    hdf5,
    npy,
    ordination,
    phylip,
    plink,
    records,
    sparse,
    vectors,
)
from ordinate.io._layouts.strings import read_fasta, read_lines
from ordinate.io._request import Request, Run
from ordinate.io._source import Source
from ordinate.io._tables import delimited as _delimited
from ordinate.io._tables.labels import is_id_name, is_string_name
from ordinate.io._tables.numbers import is_number
from ordinate.io._tables.separator import best_separator
from ordinate.io._tables.table import Table
from ordinate.io._text import Lines

Part = Dataset | Table | Run  # A whole file, or a run of its rows or of its strings.

_BINARY: dict[str, Callable[[Source, Request], Iterator[Part]]] = {
    "excel": excel.read_workbook,
    "feather": arrow.read_feather,
    "hdf5": hdf5.read_hdf5,
    "json": hdf5.read_biom_json,
    "mtx": sparse.read_matrix_market,
    "npy": npy.read_npy,
    "npz": sparse.read_npz,
    "parquet": arrow.read_parquet,
}
# How each text format begins. Those that are plain tables are known by their header instead.
_TEXT: dict[str, tuple[str, Callable[[Lines, Request], Dataset]]] = {
    "a NEXUS file": (r"#nexus\b", distances.read_nexus),
    "a MEGA file": (r"#mega\b", distances.read_mega),
    "EMBOSS distmat": (r"Distance Matrix *\n-{5,} *\n(.*\n){0,9}\s*1\s+2\b", distances.read_emboss),
    "Clustal's identities": (r"(#.*\n|\s*\n)*+ *1: +\S+ +100\.?0*\s", distances.read_clustal),
    "a QIIME ordination": (r"Eigvals\s+[0-9]+\s*\n", ordination.read_ordination),
}
# These hold rows, so they can come in runs, and can have a column of strings.
_ROWS: dict[str, tuple[str, Callable[[Lines, Request], Iterator[Part]]]] = {
    "ARFF": (r"(%.*\s*+)*+@relation\s", records.read_arff),
    "JSON": (
        records.JSON,
        records.read_json,
    ),
    "LIBSVM": (sparse.LIBSVM, sparse.read_libsvm),
}


def read_parts(source: Source, request: Request) -> Iterator[Part]:
    if request.sheet is not None and source.format != "excel":
        raise InputError("--sheet needs a workbook.")
    if source.format != "text":
        if request.layout in ("phylip", "fasta"):
            raise InputError(f"--layout {request.layout} needs a text file.")
        return _BINARY[source.format](source, request)
    lines = Lines(source, request)
    if not lines.skip_blanks():
        return iter(())
    head = _delimited.head_of(lines)
    beginning = "".join(f"{line[:200]}\n" for line in head).lstrip()
    if request.layout is None and request.kind != "strings":
        for name, (pattern, reader) in _TEXT.items():
            if re.match(pattern, beginning, re.IGNORECASE):
                request.note(f"Recognised {name}.")
                return iter([reader(lines, request)])
    # Strings may look like anything, so where they are asked for, more must point to a format.
    is_named = request.known or re.search(r"(?i)\.(nd)?json|\.arff", source.name)
    is_plain = request.kind == "strings" and not (request.layout or request.column or is_named)
    if request.layout not in ("lines", "fasta") and not (is_plain or request.separator):
        if vectors.are_vectors(head, source.name):
            return vectors.read_vectors(lines, request)
        for name, (pattern, read_rows) in _ROWS.items():
            if re.match(pattern, beginning, re.IGNORECASE):
                request.note(f"Recognised {name}.")
                return read_rows(lines, request)
    plink.recognise(source, head, request)
    match _layout(head, source, request):
        case "phylip":
            return iter([phylip.read_phylip(lines, request)])
        case "fasta":
            return read_fasta(lines)
        case "lines":
            if request.kind is None and request.layout is None:
                _refuse_numbers(head)
                request.note("Each line is one string.")
            return read_lines(lines)
    return _delimited.read_tables(lines, request)


def _layout(head: list[str], source: Source, request: Request) -> str:
    if request.layout or request.column is not None or request.separator or request.transpose:
        return request.layout or "table"
    if head[0].startswith(">") and request.kind in (None, "strings"):
        return "fasta"
    if phylip.starts_with_size(head) and request.allows_pairwise:
        return "phylip"
    if request.kind not in (None, "strings") or request.id is not None or request.header:
        return "table"
    # The header of the training file, met again, is no string to be placed.
    is_known = any(cell.strip('" ') in request.known for cell in re.split("[,;\t|]", head[0]))
    return "table" if is_known or _is_table(head, source, request) else "lines"


def _is_table(head: list[str], source: Source, request: Request) -> bool:
    trial = best_separator(head)
    if trial is None:
        if request.kind is None and all(is_number(word) for word in " ".join(head[1:]).split()):
            return len(head) > 1 or is_number(head[0].strip())
        return source.is_named_as_table
    if request.kind is None and trial.digits and trial.divides_most:
        return True
    if trial.separator == " " or not trial.divides_most:
        return source.is_named_as_table and trial.separator != " "
    # "Lovelace, Ada" on each line is a string, unless something marks the file as a table.
    is_headed = any(is_id_name(cell) or is_string_name(cell) for cell in trial.rows[0])
    is_spaced = f"{trial.separator} " in head[-1]  # As in prose, or an address.
    is_wide = request.kind is None and len(head) > 2 and len(trial.rows[0]) > 2 + 2 * is_spaced
    is_grid = trial.is_regular and (trial.separator == "\t" or is_wide)
    return source.is_named_as_table or is_headed or is_grid


def _refuse_numbers(head: list[str]) -> None:
    rows = [re.findall(r"[^\s,;:|=()\[\]{}]+", line) for line in head if line.strip()]
    numeric = sum(2 * sum(map(is_number, row)) > len(row) for row in rows)
    words = [word for row in rows for word in row]
    if 2 * numeric >= len(rows) or 2 * sum(map(is_number, words)) > len(words):
        raise InputError(
            "It is mostly numbers, but in no format or layout that is known. Export it as CSV, "
            "or pass --kind strings if each line is a string."
        )
