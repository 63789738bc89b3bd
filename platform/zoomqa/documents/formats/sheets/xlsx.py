"""Excel's .xlsx and .xlsm files, Transitional or Strict."""

from collections.abc import Iterator, Sequence

from openpyxl.utils.escape import unescape

from zoomqa.documents.formats.office.elements import Element, is_on
from zoomqa.documents.formats.office.package import Package
from zoomqa.documents.formats.sheets.formulas import calculate
from zoomqa.documents.formats.sheets.grid import Book, Font, Sheet
from zoomqa.documents.formats.sheets.shapes import Shapes
from zoomqa.documents.formats.sheets.styles import Style, cell_styles, conditional_styles, text_of
from zoomqa.documents.formats.sheets.worksheet import Worksheet


def visible_sheets(data: bytes, name: str) -> Iterator[Sheet]:
    package = Package(data, name, limits_elements=False)
    workbook = package.main("xl/workbook.xml")
    root = workbook.root
    book = Book(name, _is_set(root, "workbookPr", "date1904"))
    shared, style_sheet = workbook.root_of("sharedStrings"), workbook.root_of("styles")
    strings = [text_of(each) for each in shared.iterchildren("{*}si")]
    styles, conditional = cell_styles(style_sheet), conditional_styles(style_sheet)
    worksheets = []
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        sheet = Sheet(book, unescape(entry.get("name", "")))
        worksheet = Worksheet(sheet, entry.get("state", "visible") == "visible")
        path = workbook.path_of(entry)
        if xml := package.read(path):
            worksheet.path = path
            worksheet.load(xml, strings)
            for table in package.parts(package.links(path), "table"):
                worksheet.add_table(table.root)
        elif worksheet.is_visible:
            sheet.warn("left out this sheet, which is missing from the file")
        worksheets.append(worksheet)
    was_stale = calculate(worksheets, root, _is_set(root, "calcPr", "fullCalcOnLoad"))
    shapes = Shapes(package, worksheets, styles, was_stale)
    for worksheet in worksheets:
        if worksheet.path and worksheet.is_visible:
            _show(worksheet, styles)
            if worksheet.conditional_styles & conditional:
                worksheet.sheet.warn("number formats that depend on a condition are not applied")
            worksheet.sheet.drawings += shapes.of(worksheet.sheet, worksheet.path)
            yield worksheet.sheet


def _is_set(root: Element, tag: str, setting: str) -> bool:
    return any(is_on(element.get(setting)) for element in root.iterchildren(f"{{*}}{tag}"))


def _show(worksheet: Worksheet, styles: Sequence[Style]) -> None:
    sheet = worksheet.sheet
    for place, saved in worksheet.saved.items():
        code, font = worksheet.style_at(place, styles)
        if saved is None:
            sheet.put_unknown(place)
        elif isinstance(saved, tuple):
            runs = [(run.text, run.font or font) for run in saved if run.text]
            sheet.book.count_cells(len(runs))
            text = "".join(own.shown(text) for text, own in runs)
            sheet.put(place, text, code, Font(is_bold=all(own.is_bold for _, own in runs)))
        elif worksheet.shows_zeros or saved is False or saved != 0 or code.count(";") > 1:
            sheet.put(place, saved, code, font)
    for area in worksheet.headers:
        sheet.book.count_cells((area.right - area.left) // 10)
        for column in range(area.left, area.right + 1):
            if cell := sheet.cells.get((area.top, column)):
                sheet.cells[area.top, column] = cell._replace(is_bold=True)
