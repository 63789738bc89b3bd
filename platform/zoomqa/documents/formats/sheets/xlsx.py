"""Excel's .xlsx and .xlsm files, Transitional or Strict."""

from collections.abc import Iterator, Sequence

from zoomqa.documents.formats.drawings.parts import Element, is_on
from zoomqa.documents.formats.sheets.formulas import calculate
from zoomqa.documents.formats.sheets.grid import Book, Font, Sheet
from zoomqa.documents.formats.sheets.package import Package, link_id, paths_of
from zoomqa.documents.formats.sheets.shapes import Shapes
from zoomqa.documents.formats.sheets.styles import (
    Style,
    cell_styles,
    conditional_styles,
    text_of,
    unescaped,
)
from zoomqa.documents.formats.sheets.worksheet import Worksheet


def visible_sheets(data: bytes, name: str) -> Iterator[Sheet]:
    package = Package(data, name)
    path = next(iter(paths_of(package.links(""), "officeDocument")), "xl/workbook.xml")
    root, links = package.root(path), package.links(path)
    book = Book(name, _is_set(root, "workbookPr", "date1904"))
    shared = map(package.root, paths_of(links, "sharedStrings"))
    strings = [text_of(each) for part in shared for each in part.iterchildren("{*}si")]
    looks = [package.root(each) for each in paths_of(links, "styles")]
    styles = [style for part in looks for style in cell_styles(part)]
    conditional = {style for part in looks for style in conditional_styles(part)}
    worksheets, paths = [], []
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        sheet = Sheet(book, unescaped(entry.get("name", "")))
        worksheet = Worksheet(sheet, entry.get("state", "visible") == "visible")
        if link := links.get(link_id(entry)):
            worksheet.load(package.read(link.path), strings)
            for table in paths_of(package.links(link.path), "table"):
                worksheet.add_table(package.root(table))
        elif worksheet.is_visible:
            sheet.warn("left out this sheet, which is missing from the file")
        worksheets.append(worksheet)
        paths.append(link and link.path)
    was_stale = calculate(worksheets, root, _is_set(root, "calcPr", "fullCalcOnLoad"))
    shapes = Shapes(package, worksheets, styles, was_stale)
    for worksheet, own in zip(worksheets, paths, strict=True):
        if own and worksheet.is_visible:
            _show(worksheet, styles)
            if worksheet.conditional_styles & conditional:
                worksheet.sheet.warn("number formats that depend on a condition are not applied")
            worksheet.sheet.drawings += shapes.of(worksheet.sheet, own)
            yield worksheet.sheet


def _is_set(root: Element, tag: str, setting: str) -> bool:
    return any(is_on(element.get(setting)) for element in root.iterchildren(f"{{*}}{tag}"))


def _show(worksheet: Worksheet, styles: Sequence[Style]) -> None:
    sheet = worksheet.sheet
    for place, saved in worksheet.saved.items():
        number = worksheet.styles.get(place, 0)
        code, font = styles[number] if number < len(styles) else Style()
        if saved is None:
            sheet.put_unknown(place)
        elif isinstance(saved, tuple):
            runs = [(run.text, run.font or font) for run in saved if run.text]
            sheet.book.count(len(runs))
            text = "".join(own.shown(text) for text, own in runs)
            sheet.put(place, text, code, Font(is_bold=all(own.is_bold for _, own in runs)))
        elif worksheet.shows_zeros or saved is False or saved != 0 or code.count(";") > 1:
            sheet.put(place, saved, code, font)
    for area in worksheet.headers:
        sheet.book.count((area.right - area.left) // 10)
        for column in range(area.left, area.right + 1):
            if cell := sheet.cells.get((area.top, column)):
                sheet.cells[area.top, column] = cell._replace(is_bold=True)
