"""PLINK's matrices, which have no labels: the extension gives the kind, and a .id file the ids."""

import re
from pathlib import Path

from ordinate._core.errors import InputError
from ordinate.io._ids import read_ids
from ordinate.io._request import Request
from ordinate.io._source import Source
from ordinate.io._tables.numbers import is_number


def recognise(source: Source, head: list[str], request: Request) -> None:
    """Fill in the options that the user has left open."""
    found = re.fullmatch(r"(.*\.(m?dist|mibs|rel|king))(\.gz|\.zst)?", source.name)
    if not found or not request.allows_pairwise or not is_number(head[-1].split("\t")[0].strip()):
        return
    if has_ids := Path(f"{found[1]}.id").is_file():
        request.ids = request.ids or read_ids(f"{found[1]}.id", request)
        request.layout, request.header = request.layout or "matrix", bool(request.header)
    if found[2] == "mibs":
        request.kind = request.kind or "similarity"
    elif found[2] in ("rel", "king") and has_ids and request.kind is None:
        raise InputError("It holds PLINK's relatedness, not distances. Pass --kind similarity.")
