"""How an .xlsx file says that its cells and its runs of text look."""

from typing import NamedTuple

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.escape import unescape

from zoomqa.documents.formats.number_formats import GENERAL, SHORT_DATE, SHORT_DATE_AND_TIME
from zoomqa.documents.formats.office.elements import Element, is_on, tag_of
from zoomqa.documents.formats.sheets.grid import Font

# Those that the standard leaves to the language: East Asian and Thai dates, and times.
_LOCAL_DATES = (*range(27, 32), 36, *range(50, 59), *range(71, 75), 81)
BUILT_IN_CODES: dict[int, str] = {
    **BUILTIN_FORMATS,
    **dict.fromkeys((14, *_LOCAL_DATES), SHORT_DATE),
    **dict.fromkeys((22, 77), SHORT_DATE_AND_TIME),
    **dict.fromkeys((32, 34, 75), "h:mm"),
    **dict.fromkeys((33, 35, 76), "h:mm:ss"),
    44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
    47: "mm:ss.0",
}


class Style(NamedTuple):
    code: str = GENERAL
    font: Font = Font()


class Run(NamedTuple):
    text: str
    font: Font | None  # None is the cell's own.


Text = str | tuple[Run, ...]


def cell_styles(root: Element) -> list[Style]:
    own = root.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILT_IN_CODES | {int(f.get("numFmtId", 0)): f.get("formatCode", "") for f in own}
    fonts = dict(enumerate(map(_font, root.iterfind("{*}fonts//{*}font"))))
    return [
        Style(
            unescape(codes.get(int(style.get("numFmtId", 0))) or GENERAL),
            fonts.get(int(style.get("fontId", 0)), Font()),
        )
        for style in root.iterfind("{*}cellXfs//{*}xf")
    ]


def conditional_styles(root: Element) -> set[str]:
    """The ids of those that change a number's format."""
    styles = enumerate(root.iterfind("{*}dxfs/{*}dxf"))
    return {str(number) for number, style in styles if style.find("{*}numFmt") is not None}


def _font(element: Element) -> Font:
    settings = {tag_of(each): each.get("val", "1") for each in element}
    return Font(
        settings.get("name") or settings.get("rFont"),
        is_on(settings.get("b")),
        is_on(settings.get("strike")),
        settings.get("vertAlign") == "superscript",
    )


def text_of(element: Element) -> Text:
    """Without the readings that Japanese has over its words."""
    plain = unescape(element.findtext("{*}t") or "")
    runs = []
    for run in element.iterchildren("{*}r"):
        font = run.find("{*}rPr")
        text = unescape(run.findtext("{*}t") or "")
        runs.append(Run(text, None if font is None else _font(font)))
    return (Run(plain, None), *runs) if runs else plain
