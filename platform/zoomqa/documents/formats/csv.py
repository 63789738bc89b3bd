"""CSV, as a table, or as several between empty rows. Offsets point into the file itself."""

from collections import Counter
from itertools import islice, pairwise

from zoomqa.core.files import decode
from zoomqa.core.tables import SEPARATORS, csv_rows, lenient_rows
from zoomqa.documents.document import Document
from zoomqa.documents.reading.outline import Outline
from zoomqa.documents.splitting.tables import TableRow, tidy

_SAMPLE_ROWS = 50


def read(data: bytes, name: str) -> Document:
    text, outline = decode(data, name), Outline()
    usual = "\t" if name.lower().endswith(".tsv") else ","
    separator = max(usual + SEPARATORS, key=lambda each: _evenness(text, each))
    rows = [
        TableRow(span, tidy(cells))
        for span, cells in csv_rows(text, separator, name)
        if not text.startswith("sep=", span[0])  # Excel's note of the separator.
    ]
    tables = _tables(rows)
    for table in tables:
        if len(tables) > 1:
            outline.close(1)
            if not any(table[0].cells[1:]):
                title = table.pop(0)
                outline.add("heading", title.span, title.cells[0])
        outline.table(table)
    return Document(name, text, structure=outline.finish(text))


def _tables(rows: list[TableRow]) -> list[list[TableRow]]:
    """They are told apart as on a sheet, but only at an empty row."""
    filled = [number for number, row in enumerate(rows) if any(row.cells)]
    after_gaps = {below for above, below in pairwise(filled) if below > above + 1}
    if len(after_gaps) in (0, len(filled) - 1):  # With none, or with one after every row.
        return [rows]
    from zoomqa.documents.formats.sheets.grid import Cell, Row  # These are slow to import.
    from zoomqa.documents.formats.sheets.layout import stacked

    grid = [
        Row(n, {column: Cell(text) for column, text in enumerate(rows[n].cells) if text}, n, n)
        for n in filled
    ]
    found = [section for section in stacked(grid) if len(section.table) > 1]
    starts = [(lines or table)[0].number for lines, table in found[1:]]
    edges = [filled[0], *(start for start in starts if start in after_gaps), len(rows)]
    return [rows[start:end] for start, end in pairwise(edges)]


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """The right separator cuts the most rows into the same number of cells."""
    rows = islice(lenient_rows(text, separator), _SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
