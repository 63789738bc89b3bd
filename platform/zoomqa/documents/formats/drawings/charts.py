"""A chart as its title and a table."""

from collections.abc import Sequence
from itertools import groupby

from zoomqa.documents.formats.drawings.points import Column, Series, text_in
from zoomqa.documents.formats.drawings.series import series_of
from zoomqa.documents.formats.drawings.text import paragraphs_of
from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.writer import Marks, Writer
from zoomqa.documents.reading.outline import MINOR_LEVEL

_TITLE_LEVEL = MINOR_LEVEL + 1


def add_chart(writer: Writer, space: Element, marks: Marks, shapes: Element | None = None) -> None:
    """`shapes` has the text boxes that are drawn on it."""
    notes = [] if shapes is None else paragraphs_of(shapes)
    add_series(writer, text_in(space.find("{*}chart/{*}title")), series_of(space), marks, notes)


def add_series(
    writer: Writer, title: str, series: Sequence[Series], marks: Marks, notes: Sequence[str] = ()
) -> None:
    """Those with the same categories share a table. The title heads that, and nothing after it."""
    chart = f'the chart "{title}"' if title else "a chart"
    saved = [each for each in series if each.columns[0].cells]
    if not series:
        writer.leave_out(f"{chart}, which is empty or of an unknown kind", marks)
    elif len(saved) < len(series):
        what = f"some series of {chart}" if saved else chart
        writer.leave_out(f"{what}, as the values weren't saved with it", marks)
    writer.add("heading", title, marks, _TITLE_LEVEL)
    for categories, group in groupby(saved, lambda each: each.categories):
        _add_table(writer, categories, [column for each in group for column in each.columns], marks)
    for note in notes:
        writer.add("paragraph", note, marks)
    writer.outline.close(_TITLE_LEVEL)


def _add_table(writer: Writer, categories: Column, columns: Sequence[Column], marks: Marks) -> None:
    names = [column.name or f"Series {n}" for n, column in enumerate(columns, start=1)]
    rows = [writer.row([categories.name, *names], marks, is_header=True)]
    for place in sorted({place for column in columns for place in column.cells}):
        label = categories.cells.get(place, "") if categories.cells else str(place + 1)
        cells = [column.cells.get(place, "") for column in columns]
        rows.append(writer.row([label, *cells], marks, is_header=False))
    writer.outline.table(rows)
