"""Tables: which hold data, and what stands in each column once cells are merged and nested."""

from collections.abc import Iterator, Sequence
from itertools import takewhile, zip_longest
from typing import NamedTuple

from zoomqa.documents.formats import tick_boxes
from zoomqa.documents.formats.flow.blocks import (
    NEW_PAGE,
    PAGE,
    Block,
    Cell,
    Embedded,
    Paragraph,
    Row,
    Table,
    Unread,
    opening,
)
from zoomqa.documents.reading.headers import column_names, header_depth
from zoomqa.documents.splitting.tables import TableRow, is_amount, repeated

MAX_CELLS = 1_000_000
_MAX_SPAN = 75  # Columns: as many as PowerPoint allows.
MAX_COLUMNS = 63  # Word's. A cell past them has a column of its own, and spans no more.
SLIVER = 60  # In twentieths of a point. Such a column comes of edges that nearly line up.


class SpanningCell(NamedTuple):
    blocks: list[Block]
    columns: int = 1
    rows: int = 1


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


class TextRow(NamedTuple):
    cells: list[str]
    is_header: bool | None  # None where the file doesn't say.
    page: int


def is_layout(table: Table) -> bool:
    """It only places text on the page: it is a frame, or holds sections or whole tables."""
    if all(len(row.cells) < 2 for row in table.rows):
        return True
    cells = (cell for row in table.rows for cell in row.cells)
    if any(_is_heading(block) for cell in cells for block in cell.blocks[:-1]):
        return True
    holds_table = any(isinstance(block, Table) for block in table.blocks)
    return holds_table and sum(len(row.cells) > 1 for row in table.rows) < 2


def embedded_and_unread(blocks: Sequence[Block]) -> Iterator[Embedded | Unread]:
    """What `one_line` and `text_rows` leave out."""
    for block in blocks:
        if isinstance(block, Table):
            yield from embedded_and_unread(block.blocks)
        elif not isinstance(block, Paragraph):
            yield block


def one_line(blocks: Sequence[Block]) -> str:
    """The text of a cell or a note."""
    pieces: list[str] = []
    for block in blocks:
        if isinstance(block, Paragraph):
            pieces.append(opening(block.label) + block.text.replace(NEW_PAGE, ""))
        else:
            pieces.append(_flattened(block) if isinstance(block, Table) else "")
    line: list[str] = []
    for block, piece in zip(blocks, tick_boxes.without_unchosen(pieces), strict=True):
        if piece.strip():
            is_entry = not isinstance(block, Paragraph) or block.label or block.has_boxes
            if line and is_entry and line[-1][-1] not in ".,:;!?":
                line[-1] += ";"
            line += piece.split()
    return " ".join(line)


def text_rows(table: Table) -> list[TextRow]:
    """A merged cell's text is given in each row, and under each header, that it stands for."""
    lines: list[TextRow] = []
    headers = _header_rows(table.rows)
    named = {cell.start for row in headers for cell in row.cells}
    for number, row in enumerate(table.rows):
        texts: list[str] = []
        above = lines[-1].cells if lines else []
        is_header = _is_header(row)
        for cell in row.cells:
            texts += [""] * (cell.start - len(texts))
            if cell.continues and cell.start < len(above):  # Word doesn't show its own text.
                text = repeated(above[cell.start])
            else:
                text = one_line(cell.blocks)
            texts.append(text)
            # One that begins its row is a title, or a label such as "Total".
            spreads = cell.start > 0 or (number < len(headers) and len(row.cells) > 1)
            for column in range(len(texts), cell.end):
                texts.append(repeated(text) if spreads and (is_header or column in named) else "")
        if is_header and number and not row.is_repeated and _is_total(texts):
            is_header = False
        lines.append(TextRow(texts, is_header, row.page))
    worded = tick_boxes.in_table([line.cells for line in lines])
    return [line._replace(cells=cells) for line, cells in zip(lines, worded, strict=True)]


def _is_total(texts: Sequence[str]) -> bool:
    return bool(texts[0]) and any(map(is_amount, texts[1:]))


def _header_rows(rows: Sequence[Row]) -> Sequence[Row]:
    """Those that may name columns, with any title above them."""
    titles = len(list(takewhile(lambda row: len(row.cells) < 2, rows)))
    return rows[: titles + 1 + len(list(takewhile(_goes_on_heading, rows[titles + 1 :])))]


def _goes_on_heading(row: Row) -> bool:
    return bool(_is_header(row) or any(cell.continues or not cell.blocks for cell in row.cells[:1]))


def _is_header(row: Row) -> bool | None:
    paragraphs = [each for cell in row.cells if not cell.continues for each in _paragraphs(cell)]
    if paragraphs and (row.is_repeated or all(paragraph.is_bold for paragraph in paragraphs)):
        return True
    label = _paragraphs(row.cells[0]) if row.cells else []
    has_bold_label = label and all(paragraph.is_bold for paragraph in label)
    return False if has_bold_label or any(paragraph.has_boxes for paragraph in paragraphs) else None


def _paragraphs(cell: Cell) -> list[Paragraph]:
    paragraphs = (block for block in cell.blocks if isinstance(block, Paragraph))
    return [paragraph for paragraph in paragraphs if any(map(str.isalnum, paragraph.text))]


def _is_heading(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.format.kind == "heading"


def _flattened(table: Table) -> str:
    """A table inside a cell, with each value after its name."""
    rows = [TableRow((0, 0), tuple(c), is_header) for c, is_header, _ in text_rows(table) if any(c)]
    depth = header_depth(rows)
    names, said = column_names(rows, depth), []
    for row in rows[depth:]:
        cells = zip_longest(names, row.cells, fillvalue="")
        label, *values = [f"{n.removesuffix(':')}: {c}" if n else c for n, c in cells if c]
        if not values:
            said.append(label)
        elif names:
            said.append(f"{label} ({', '.join(values)})")
        else:
            said.append(f"{label.removesuffix(':')}: {', '.join(values)}")
    return (", " if all(len(row.cells) <= 2 for row in rows) else "; ").join(said)
