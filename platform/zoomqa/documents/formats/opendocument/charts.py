"""A chart, from the table of its values that is saved inside it."""

from zoomqa.documents.formats.drawings.charts import add_series
from zoomqa.documents.formats.drawings.points import (
    Column,
    Series,
    column_name,
    number_in,
    shown,
    unrounded,
)
from zoomqa.documents.formats.number_formats import GENERAL
from zoomqa.documents.formats.office.elements import Element, attributes_of
from zoomqa.documents.formats.opendocument.styles import Styles, code_of
from zoomqa.documents.formats.writer import Marks, Writer

_MAX_REPEATS = 256


def add_chart(content: Element, writer: Writer, marks: Marks) -> None:
    chart = next(content.iterfind(".//{*}chart/{*}chart"))
    title = ": ".join(map(_text, chart.iterchildren("{*}title", "{*}subtitle")))
    axes = chart.findall("{*}plot-area/{*}axis")
    across, up = ([a for a in axes if attributes_of(a).get("dimension") == name] for name in "xy")
    up = up if len(up) == 1 else []  # With two, the table doesn't say which a column is on.
    styles = Styles([content])
    code = next((code_of(styles.of(axis, "chart"), styles) for axis in up), "") or GENERAL
    header, *rows = [_cells(row) for row in chart.iterfind("{*}table//{*}table-row")] or [[]]
    labels = {place: _text(row[0]) for place, row in enumerate(rows) if row}
    categories = Column(_title(across), labels if any(labels.values()) else {})
    series = [
        Series(categories, [Column(column_name(_text(name), _title(up)), {})])
        for name in header[1:]
    ]
    for place, row in enumerate(rows):
        for each, cell in zip(series, row[1:], strict=False):
            if (number := number_in(attributes_of(cell).get("value", _text(cell)))) is not None:
                each.columns[0].cells[place] = shown(number, unrounded(code, number))
    add_series(writer, title, series, marks)


def _cells(row: Element) -> list[Element]:
    repeats = (int(attributes_of(cell).get("number-columns-repeated", 1)) for cell in row)
    return [
        c for c, count in zip(row, repeats, strict=True) for _ in range(min(count, _MAX_REPEATS))
    ]


def _title(axes: list[Element]) -> str:
    return " ".join(_text(title) for axis in axes[:1] for title in axis.iterfind("{*}title"))


def _text(element: Element) -> str:
    return " ".join("".join(p.itertext()) for p in element.iterfind("{*}p")).strip()
