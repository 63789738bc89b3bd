"""A page's tables: which hold data, and what stands in each column once cells have spanned."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from zoomqa.documents.formats.writer import Marks
from zoomqa.documents.splitting.tables import repeated

_MAX_COLUMNS_SPANNED = 50


class Cell(NamedTuple):
    text: str
    marks: Marks
    is_header: bool
    in_head: bool
    columns: int
    rows: int

    @classmethod
    def of(cls, node: LexborNode, text: str, marks: Marks, is_bold: bool) -> "Cell":
        section = node.parent and node.parent.parent
        in_head = section is not None and section.tag == "thead"
        columns = min(_span(node, "colspan"), _MAX_COLUMNS_SPANNED)
        return cls(
            text, marks, node.tag == "th" or is_bold, in_head, columns, _span(node, "rowspan")
        )


def _span(node: LexborNode, name: str) -> int:
    value = (node.attributes.get(name) or "").strip()
    return max(int(value), 1) if value.isdecimal() and len(value) < 6 else 1


def is_data_table(table: LexborNode) -> bool:
    """Unlike one that lays out a page, it has rows of several cells, and no sections inside."""
    if table.attributes.get("role") in ("presentation", "none"):
        return False
    has_columns = has_header = False
    for node in table.traverse():
        is_inner_table = node.tag == "table" and node.mem_id != table.mem_id
        if node.tag in ("h1", "h2", "h3") or (is_inner_table and not has_header):
            return False
        has_header = has_header or node.tag == "th"
        if node.tag == "tr" and not has_columns:
            has_columns = sum(cell.tag in ("td", "th") for cell in node.iter()) > 1
    return has_columns


def grid_of(rows: Sequence[Sequence[Cell]]) -> Iterator[tuple[list[str], Marks, bool | None]]:
    """Each row's cells, its landmark, and whether it is a header, if the page says."""
    carried: dict[int, tuple[str, int]] = {}  # From above: by column, a text and its last row.
    names: list[str] = []
    for number, row in enumerate(rows):
        texts: list[str] = []
        is_header = _is_header(row)
        for cell in row:
            _fill_from_above(texts, carried, number)
            start = len(texts)
            for column in range(start, start + cell.columns):
                text = cell.text
                if column > start and not (is_header and len(row) > 1):
                    # A label, such as "Total", is said once.
                    text = repeated(text) if start and _is_named_apart(column, names) else ""
                if cell.rows > 1:
                    carried[column] = repeated(text), number + cell.rows - 1
                texts.append(text)
        _fill_from_above(texts, carried, number)
        if is_header:
            names = texts
        yield texts, next((cell.marks for cell in row if cell.marks), []), is_header


def _is_named_apart(column: int, names: Sequence[str]) -> bool:
    return column < len(names) and names[column] not in ("", names[column - 1])


def _fill_from_above(texts: list[str], carried: dict[int, tuple[str, int]], row: int) -> None:
    while len(texts) in carried and carried[len(texts)][1] >= row:
        texts.append(carried[len(texts)][0])


def _is_header(row: Sequence[Cell]) -> bool | None:
    filled = [cell for cell in row if cell.text]
    if filled and all(cell.is_header or cell.in_head for cell in filled):
        return True
    return False if row and row[0].is_header else None
