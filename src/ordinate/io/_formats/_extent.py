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
_SHORTEST_CELL = len('<c t="s"><v>0</v></c>')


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
            check_repeated_text(_repeated_text(archive), size)
        for name in (name for name in names if name.lower() == "xl/sharedstrings.xml"):
            lengths = [len(_text(item)) for item in _elements(archive, name, "si")]
            most_cells = sum(archive.getinfo(each).file_size for each in sheets) // _SHORTEST_CELL
            if max(lengths, default=0) * most_cells > most_unpacked(size):  # Counting is slow.
                check_repeated_text(sum(_shared_text(archive, s, lengths) for s in sheets), size)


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


def _shared_text(archive: ZipFile, sheet: str, lengths: list[int]) -> int:
    """The characters in the cells of an .xlsx sheet that refer to shared strings."""
    rows = _elements(archive, sheet, "row") if sheet.endswith(".xml") else iter(())
    places = (_text(cell) for row in rows for cell in row if cell.get("t") == "s")
    return sum(lengths[int(place)] for place in places if place.strip().isdecimal())


def _repeated_text(archive: ZipFile) -> int:
    """The characters in the cells of an .ods workbook, where a row or a cell may stand for many."""
    return sum(
        _times(row, "rows") * sum(_times(cell, "columns") * len(_text(cell)) for cell in row)
        for row in _elements(archive, "content.xml", "table-row")
    )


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
