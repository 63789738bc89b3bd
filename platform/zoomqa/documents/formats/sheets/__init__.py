"""Workbooks: each sheet is a heading over its tables, its text boxes and its charts.

A module for each kind of file gives its sheets as `grid` has them, and the rest is shared. They
are imported late, so that a chart elsewhere can use `numbers` alone.
"""

import io
import zipfile
from collections.abc import Iterable, Iterator
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from zoomqa.documents.formats import COMPOUND_FILE

if TYPE_CHECKING:
    from zoomqa.documents.document import Document
    from zoomqa.documents.formats.sheets.grid import Sheet

SheetRows = list[tuple[int, list[str]]]  # The rows that aren't empty, with their numbers.


def read(data: bytes, name: str) -> "Document":
    from zoomqa.documents.formats.sheets.writing import document_of

    return document_of(_visible_sheets(data, name), name)


def read_sheets(data: bytes, name: str) -> Iterator[tuple[str, SheetRows]]:
    """For a data set, whose rows all count, even while a filter hides them."""
    for sheet in _visible_sheets(data, name):
        sheet.warn_of_troubles()
        rows: dict[int, list[str]] = {}
        for (number, column), cell in sorted(sheet.cells.items()):
            row = rows.setdefault(number, [])
            sheet.book.count_cells(column - len(row))
            row += [""] * (column - len(row) - 1) + [cell.text]
        yield sheet.title, list(rows.items())


def _visible_sheets(data: bytes, name: str) -> "Iterable[Sheet]":
    if data.startswith(COMPOUND_FILE):
        module = "xls"
    else:
        module = "ods" if "content.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist() else "xlsx"
    return resolve_name(f"{__name__}.{module}:visible_sheets")(data, name)
