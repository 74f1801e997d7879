"""A file of ids, for data that have none."""

import re

from ordinate._core.errors import InputError, listing
from ordinate._core.files import PathLike
from ordinate._core.words import plural
from ordinate.io._request import Request
from ordinate.io._source import name_of, opened
from ordinate.io._tables.labels import is_id_name, repeated
from ordinate.io._tables.separator import records
from ordinate.io._text import Lines


def read_ids(path: PathLike, request: Request) -> list[str]:
    """One on each line, all on one line, or PLINK's family and individual on each line."""
    with opened(path, as_text=True) as source:
        lines = list(filter(None, Lines(source, Request(encoding=request.encoding))))
        if not any(map(str.strip, lines)):
            raise InputError("It holds no ids.")
    if source.name.endswith((".id", ".fam")):
        rows = [line.split()[:2] for line in lines if not re.match(r"#[FI]ID|\s*$", line)]
        ids = [row[-1] for row in rows]
        ids = list(map("_".join, rows)) if repeated(ids) else ids
    else:
        is_csv = len(lines) == 1 or ".csv" in source.name.lower()
        is_table = is_csv or "\t" in lines[0] or all(re.fullmatch('".+"', x) for x in lines)
        mark = "," if is_csv and "\t" not in lines[0] else "\t"
        # A token may be a comma or a quotation mark, so a plain list is not split into cells.
        rows = list(records(filter(str.strip, lines), mark)) if is_table else [[x] for x in lines]
        has_header = len(rows) > 1 and (is_id_name(rows[0][-1]) or rows[0][-1] == "x")
        ids = (
            rows[0] if len(rows) == 1 else [row[-1].strip() or row[-1] for row in rows[has_header:]]
        )
        if len(rows) > 1 and max(map(len, rows)) > 2:
            raise InputError(f"{name_of(path)} is a table. --ids takes one id on each line.")
    request.note(f"Read {plural(len(ids), 'id')} from {name_of(path)}: {listing(ids, 3)}.")
    return ids
