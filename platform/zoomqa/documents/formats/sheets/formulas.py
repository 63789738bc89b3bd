"""Formulas that were saved without being calculated, as programs other than Excel leave them."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter, quote_sheetname

from zoomqa.core.limits import Child, Limits
from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.sheets.grid import Place
from zoomqa.documents.formats.sheets.worksheet import Error, Formula, Worksheet, plain

LIMITS = Limits(memory=1 << 30, seconds=20)

# Text, which is left as it is; or a table's column, as in "Sales[[#This Row],[Price]]".
_COLUMN = re.compile(
    r'"[^"]*"|(?<![\w.])(?P<table>[\w.]*)\[(?P<row>\[#This Row\],|@)?(?P<inner>\[)?'
    r"(?P<column>[^\[\]#@]+)(?(inner)\])\]"
)


def calculate(worksheets: Sequence[Worksheet], root: Element, distrusts_saved: bool) -> bool:
    """Fills in their values, or None where one is unknown. Returns whether there were any.

    A file that asks to be calculated when it is opened may hold 0 in place of each value.
    """
    stale = [
        {p: f for p, f in sheet.formulas.items() if distrusts_saved or sheet.saved.get(p) is None}
        for sheet in worksheets
    ]
    if not any(stale):
        return False
    job = {
        "sheets": [_job(*pair, worksheets) for pair in zip(worksheets, stale, strict=True)],
        "names": [
            (each.get("name"), each.get("localSheetId"), each.text or "")
            for each in root.iterfind("{*}definedNames/{*}definedName")
        ],
        "is_1904": worksheets[0].sheet.book.is_1904,
    }
    # In a process of its own, as one short formula can take any amount of time and memory.
    # It is run from its folder, so that it starts without importing this package.
    with Child("calculator", [], LIMITS, path=[str(Path(__file__).parent)]) as child:
        for line in child.lines(json.dumps(job).encode()):
            sheet, row, column, value = json.loads(line)
            worksheets[sheet].saved[row, column] = value
    return True


def _job(
    worksheet: Worksheet, stale: dict[Place, Formula], worksheets: Sequence[Worksheet]
) -> dict[str, Any]:
    @cache
    def translator(formula: Formula) -> Translator:
        return Translator(f"={formula.text}", _name(formula.origin))

    formulas, pending = [], set()
    for place, formula in stale.items():
        text = formula.text
        if formula.origin != place:
            text = translator(formula).translate_formula(_name(place))[1:]
        if "[" in text:
            text = _with_plain_references(text, place, worksheet, worksheets)
        filled = list(_filled(place, formula, worksheet))
        for each in filled:
            worksheet.saved[each] = worksheet.saved.get(each) or None  # Any other can stand.
        pending.update(filled)
        size = [b - a + 1 for a, b in zip(place, filled[-1], strict=True)] if formula.area else None
        formulas.append((*place, text, size, plain(worksheet.saved[place])))
    cells = []
    for place, saved in worksheet.saved.items():
        if place not in pending:
            if isinstance(saved, Error):
                formulas.append((*place, saved, None, None))
            else:
                cells.append((*place, plain(saved)))
    sheet = worksheet.sheet
    return {
        "title": sheet.title,
        "hidden": [*sheet.hidden_rows],
        "cells": cells,
        "formulas": formulas,
    }


def _filled(place: Place, formula: Formula, worksheet: Worksheet) -> Iterator[Place]:
    top, left = place
    bottom, right = (formula.area.bottom, formula.area.right) if formula.area else place
    rows, columns = range(top, max(top, bottom) + 1), range(left, max(left, right) + 1)
    worksheet.sheet.book.count_cells(len(rows) * len(columns))
    return ((row, column) for row in rows for column in columns)


def _name(place: Place) -> str:
    return f"{get_column_letter(place[1])}{place[0]}"


def _with_plain_references(
    text: str, place: Place, own: Worksheet, worksheets: Sequence[Worksheet]
) -> str:
    def reference(found: re.Match[str]) -> str:
        for worksheet in worksheets if found["table"] else [own]:
            for name, area, header_rows, total_rows, columns in worksheet.tables:
                is_around = (
                    area.top <= place[0] <= area.bottom and area.left <= place[1] <= area.right
                )
                is_meant = name.lower() == found["table"].lower() if found["table"] else is_around
                if is_meant and found["column"] in columns:
                    column = area.left + columns.index(found["column"])
                    rows = [area.top + header_rows, area.bottom - total_rows]
                    cells = (_name((row, column)) for row in (place[:1] if found["row"] else rows))
                    return f"{quote_sheetname(worksheet.sheet.title)}!{':'.join(cells)}"
        return found[0]

    return _COLUMN.sub(reference, text)
