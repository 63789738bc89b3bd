"""Excel 97 to 2003, through xlrd."""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd
from xlrd.compdoc import CompDocError

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats.number_formats import GENERAL, SHORT_DATE, SHORT_DATE_AND_TIME
from zoomqa.documents.formats.sheets.grid import Area, Book, Drawing, Font, Sheet
from zoomqa.documents.formats.sheets.styles import BUILT_IN_CODES
from zoomqa.documents.formats.sheets.xls_records import Extras, extras_of

_SYSTEM_CODES = {14: SHORT_DATE, 22: SHORT_DATE_AND_TIME}
_BOLD_WEIGHT, _SUPERSCRIPT = 700, 1


def visible_sheets(data: bytes, name: str) -> Iterator[Sheet]:
    workbook = _opened(data, name)
    book = Book(name, bool(workbook.datemode))
    stream = bytes(workbook.mem[workbook.base : workbook.base + workbook.stream_len])
    titles = iter(workbook.sheet_names())
    for extras in extras_of(stream):
        sheet = Sheet(book, next(titles) if extras.is_worksheet else "a chart sheet")
        if extras.is_visible:
            if extras.is_worksheet:
                _load(sheet, workbook.sheet_by_name(sheet.title))
                workbook.unload_sheet(sheet.title)
            _add_extras(sheet, extras)
            yield sheet


def _opened(data: bytes, name: str) -> Any:
    try:
        return xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=io.StringIO(),
        )
    except (xlrd.XLRDError, CompDocError) as error:
        raise ZoomQAError(f"{name}: needs a password, or is damaged; save a plain copy") from error


def _load(sheet: Sheet, source: Any) -> None:
    workbook = source.book
    fonts = [
        Font(f.name, f.weight >= _BOLD_WEIGHT, bool(f.struck_out), f.escapement == _SUPERSCRIPT)
        for f in workbook.font_list
    ]
    sheet.hidden_rows = {n + 1 for n, row in source.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = {
        n + 1 for n, column in source.colinfo_map.items() if column.hidden or not column.width
    }
    sheet.merges = [
        Area(c + 1, r + 1, right, bottom) for r, bottom, c, right in source.merged_cells
    ]
    notes = (note for note in source.cell_note_map.values() if note.show)
    sheet.drawings += [Drawing.of_text(note.rowx + 1, [note.text]) for note in notes]
    for row in range(source.nrows):
        sheet.book.count_cells(source.row_len(row))
        for column, cell in enumerate(source.row(row)):
            if cell.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                continue
            style, content = workbook.xf_list[cell.xf_index], _content(cell)
            font, code = fonts[style.font_index], _code(workbook, style.format_key)
            if runs := source.rich_text_runlist_map.get((row, column)):
                edges = pairwise([(0, style.font_index), *runs, (len(cell.value), 0)])
                content = "".join(fonts[n].shown(cell.value[a:b]) for (a, n), (b, _) in edges)
                font = Font(is_bold=font.is_bold)
            if source.show_zero_values or content is False or content != 0:
                sheet.put((row + 1, column + 1), content, code, font)


def _content(cell: Any) -> float | str | bool:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value, "#N/A")
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    return cell.value if cell.ctype == xlrd.XL_CELL_TEXT else float(cell.value)


def _code(workbook: Any, key: int) -> str:
    own = workbook.format_map.get(key)
    return _SYSTEM_CODES.get(key) or (own and own.format_str) or BUILT_IN_CODES.get(key, GENERAL)


def _add_extras(sheet: Sheet, extras: Extras) -> None:
    for place in extras.uncalculated:
        sheet.put_unknown(place)
    sheet.drawings += [Drawing.of_text(None, text.splitlines()) for text in extras.texts]
    if extras.unread:
        sheet.warn(f"left out its {' and '.join(sorted(extras.unread))}; save it as .xlsx")
