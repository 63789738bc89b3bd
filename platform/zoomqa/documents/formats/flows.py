"""Lets other formats' paragraphs and tables be written out by the same rules as Word's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zoomqa.documents.formats.word.blocks import Block, Cell, Paragraph, Row, Table
from zoomqa.documents.formats.word.numbering import Label, within, without_punctuation
from zoomqa.documents.formats.word.story import finished
from zoomqa.documents.formats.word.styles import ParagraphFormat
from zoomqa.documents.structure import Kind

MAX_CELLS = 1_000_000
PAGE = 1  # These formats' pages aren't counted.
BULLET = Label("", "", 0, "")
_MAX_SPAN = 75  # Columns: as many as PowerPoint allows.


class SpanningCell(NamedTuple):
    blocks: list[Block]
    columns: int = 1
    rows: int = 1


def paragraphs(
    text: str,
    kind: Kind = "paragraph",
    level: int = 1,
    *,
    label: Label | None = None,
    is_bold: bool = False,
    notes: Sequence[str] = (),
) -> Iterator[Block]:
    """`text` has a NOTE for each of its notes."""
    if text.strip():
        paragraph = Paragraph(ParagraphFormat(kind, level), text, [PAGE], label, is_bold)
        paragraph.navigates, paragraph.has_letters = False, any(map(str.isalpha, text))
        yield from finished(paragraph, list(notes))


def table_of(rows: Sequence[Sequence[SpanningCell]], header_rows: int) -> Table:
    """As in HTML, a place that a merged cell covers has no cell of its own."""
    table = Table([])
    reach: dict[int, tuple[int, int]] = {}  # By column: where a cell ends, across and down.
    for number, row in enumerate(rows):
        cells: list[Cell] = []
        column = 0
        for cell in [*row, None]:
            while column in reach and reach[column][1] > number:
                cells.append(Cell([], column, reach[column][0], continues=True))
                column = cells[-1].end
            if cell:
                end = column + min(max(cell.columns, 1), _MAX_SPAN)
                cells.append(Cell(cell.blocks, column, end, continues=False))
                reach[column], column = (end, number + cell.rows), end
        table.rows.append(Row(cells, number < header_rows, PAGE))
        if column * len(rows) > MAX_CELLS:
            raise ValueError(f"a table is over the limit of {MAX_CELLS:,} cells")
    return table


class Labels:
    """Gives the numbers of lists as they are cited: "(a)" under "4.2" is "4.2(a)"."""

    def __init__(self) -> None:
        self._open: dict[str, dict[int, str]] = {}  # By list, and then by level.

    def of(self, shown: str, level: int, sequence: str) -> Label:
        """`level` counts from 0. A bullet has no number."""
        above = {n: full for n, full in self._open.get(sequence, {}).items() if n < level}
        self._open[sequence] = above
        if not any(map(str.isalnum, shown)):
            return Label("", "", level, sequence)
        bare = without_punctuation(shown)
        outer = above[max(above)] if above else ""
        is_whole = "." in bare or " " in bare  # Such as "4.2" or "Article 4".
        above[level] = bare if is_whole else within(outer, bare)
        return Label(shown, above[level], level, sequence)
