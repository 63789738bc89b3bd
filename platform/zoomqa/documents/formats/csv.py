"""CSV, as one table. Offsets point into the file itself."""

from collections import Counter
from itertools import islice

from zoomqa.core.files import decode
from zoomqa.core.tables import SEPARATORS, csv_rows, lenient_rows
from zoomqa.documents.document import Document
from zoomqa.documents.outline import Outline
from zoomqa.documents.tables import TableRow, tidy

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
    outline.table(rows)
    return Document(name, text, structure=outline.finish(text))


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """The right separator cuts the most rows into the same number of cells."""
    rows = islice(lenient_rows(text, separator), _SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))
