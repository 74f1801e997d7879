"""What a workbook would take once read, found without reading it.

The reader fills the rectangle around a sheet's cells, and copies a shared or repeated string into
each cell that shows it. It aborts the process if memory runs out.
"""

import re
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile, is_zipfile

from ordinate._core.limits import most_unpacked
from ordinate._core.memory import check_memory
from ordinate.io._limits import check_repeated_text
from ordinate.io._source import BLOCK_BYTES

_ADDRESS = re.compile(rb"""\br=["']([A-Za-z]{1,7})([0-9]{1,10})["']""")
_BYTES_PER_CELL = 100
_SHORTEST_CELL = 14  # Bytes, of one that refers to a shared string.
_SHARED_CELL, _SHARED_STRING = 7, 19  # BrtCellIsst and BrtSSTItem in Microsoft's [MS-XLSB].
_RECORD_HEAD = re.compile(rb"([\x80-\xff]?[\0-\x7f])([\x80-\xff]{0,3}[\0-\x7f])")


def check_extent(stream: IO[bytes]) -> None:
    if not is_zipfile(stream):
        return
    size = stream.seek(0, 2)
    with ZipFile(stream) as archive:
        names = archive.namelist()
        sheets = [name for name in names if name.startswith("xl/worksheets/")]
        for name in sheets:
            _check_rectangle(archive, name)
        if "content.xml" in names:
            n_cells, length = _repeated_cells(archive)
            check_repeated_text(length, size)
            check_memory(_BYTES_PER_CELL * n_cells, f"A workbook of {n_cells:,} cells")
        for name in (name for name in names if name.lower().startswith("xl/sharedstrings.")):
            lengths = _shared_lengths(archive, name)
            most_cells = sum(archive.getinfo(each).file_size for each in sheets) // _SHORTEST_CELL
            if max(lengths, default=0) * most_cells > most_unpacked(size):  # Counting is slow.
                used = (lengths[place] for each in sheets for place in _shared_used(archive, each))
                check_repeated_text(sum(used), size)


def _check_rectangle(archive: ZipFile, sheet: str) -> None:
    height = width = 0
    with archive.open(sheet) as member:
        while block := member.read(BLOCK_BYTES):
            if addresses := _ADDRESS.findall(block):
                columns, rows = map(set, zip(*addresses, strict=True))
                height = max(height, *map(int, rows))
                width = max(width, *map(_column_number, columns))
    size = _BYTES_PER_CELL * height * width
    check_memory(size, f"A sheet that reaches row {height:,} and column {width:,}")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))


def _shared_lengths(archive: ZipFile, member: str) -> list[int]:
    if member.endswith(".bin"):
        return [len(item) // 2 for item in _records(archive, member, _SHARED_STRING)]  # UTF-16.
    return [len(_text(item)) for item in _elements(archive, member, "si")]


def _shared_used(archive: ZipFile, sheet: str) -> Iterator[int]:
    """The place of each cell's string among the shared ones."""
    if sheet.endswith(".bin") and "binaryIndex" not in sheet:
        cells = _records(archive, sheet, _SHARED_CELL)
        yield from (int.from_bytes(cell[8:12], "little") for cell in cells)
    elif sheet.endswith(".xml"):
        rows = _elements(archive, sheet, "row")
        places = (_text(cell) for row in rows for cell in row if cell.get("t") == "s")
        yield from (int(place) for place in places if place.strip())


def _records(archive: ZipFile, member: str, kind: int) -> Iterator[bytes]:
    """The contents of the .xlsb records of one kind. Each begins with its kind and its size."""
    data, at = archive.read(member), 0
    while head := _RECORD_HEAD.match(data, at):
        found, size = (sum((b & 127) << 7 * k for k, b in enumerate(n)) for n in head.groups())
        at = head.end() + size
        if found == kind:
            yield data[head.end() : at]


def _repeated_cells(archive: ZipFile) -> tuple[int, int]:
    """The cells of an .ods workbook and their characters. One row or cell may stand for many."""
    n_cells = length = 0
    for row in _elements(archive, "content.xml", "table-row"):
        for cell in row:
            if len(cell) or any(name.endswith("value-type") for name in cell.attrib):
                times = _times(row, "rows") * _times(cell, "columns")
                n_cells, length = n_cells + times, length + times * len(_text(cell))
    return n_cells, length


def _times(element: Any, what: str) -> int:
    table = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    return int(element.get(f"{table}number-{what}-repeated", 1))


def _text(element: Any) -> str:
    return "".join(element.itertext())


def _elements(archive: ZipFile, member: str, tag: str) -> Iterator[Any]:
    with archive.open(member) as stream:
        for _, element in iterparse(stream):
            if element.tag.rpartition("}")[2] == tag:
                yield element
                element.clear()
