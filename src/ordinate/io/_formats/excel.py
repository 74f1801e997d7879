"""Workbooks: .xlsx, .xlsb, .xls and .ods."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from ordinate._core.errors import InputError, listing
from ordinate.io._formats._extent import check_extent
from ordinate.io._request import Request
from ordinate.io._source import Source, by_library
from ordinate.io._tables.cells import from_grid
from ordinate.io._tables.table import Table


def read_workbook(source: Source, request: Request) -> Iterator[Table]:
    with _opened(source) as workbook:
        cells = _cells(workbook, request)
    yield from_grid(cells, request)


def sheet_names(source: Source) -> list[str]:
    """Those of the visible sheets that hold numbers."""
    with _opened(source) as workbook:
        return [name for name in _visible(workbook) if _has_numbers(_sheet(workbook, name))]


@contextmanager
def _opened(source: Source) -> Iterator[CalamineWorkbook]:
    with by_library("The workbook is damaged or protected"):
        check_extent(stream := source.seekable())
        stream.seek(0)
        with CalamineWorkbook.from_filelike(stream) as workbook:
            yield workbook


def _visible(workbook: CalamineWorkbook) -> list[str]:
    sheets = workbook.sheets_metadata
    shown = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    return shown or workbook.sheet_names


def _sheet(workbook: CalamineWorkbook, name: str) -> list[list[Any]]:
    return workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)


def _has_numbers(cells: list[list[Any]]) -> bool:
    numbers = (cell for row in cells for cell in row if isinstance(cell, int | float))
    return len(list(islice(numbers, 3))) == 3


def _cells(workbook: CalamineWorkbook, request: Request) -> list[list[Any]]:
    names = _visible(workbook)
    if request.sheet is not None:
        names = [_sheet_name(workbook, str(request.sheet))]
    elif hidden := [name for name in workbook.sheet_names if name not in names]:
        request.note(f"Skipped what is hidden: sheet {listing(hidden)}. --sheet NAME reads it.")
    best: tuple[str, list[list[Any]]] = ("", [])
    for name in names:
        # A cover sheet may come first. The data are the first numbers, or the longest text.
        cells = _sheet(workbook, name)
        if request.kind != "strings" and _has_numbers(cells):
            best = name, cells
            break
        best = max(best, (name, cells), key=lambda sheet: len(sheet[1]))
    if len(names) > 1 and best[1]:
        request.note(f"Read sheet {best[0]!r}, one of {len(names)}. --sheet picks another.")
    return best[1]


def _sheet_name(workbook: CalamineWorkbook, wanted: str) -> str:
    """Any sheet by its name, or a visible one by its place among the tabs."""
    names, tabs = workbook.sheet_names, _visible(workbook)
    for name in [wanted] if wanted in names else names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(tabs):
        return tabs[int(wanted) - 1]
    raise InputError(f"--sheet {wanted!r} names no sheet. The sheets are {listing(names, 30)}.")
