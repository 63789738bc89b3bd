"""Which rows are a table's own totals and averages, and so must not be counted again."""

from collections.abc import Sequence
from decimal import Decimal

import regex

from zoomqa.arithmetic.table import Column, Table
from zoomqa.documents.tables import is_placeholder

_WORD = (
    r"(?:grand |sub[- ]?|zwischen|gesamt|sous-)?"
    r"(?:totals?|totaal|totale|totalt|sum|summe|somme|gesamt|average|avg|mean|median|overall|all)"
    r"|[合小総]計"
)
_IS_LABEL = regex.compile(rf"\W*(?:{_WORD})\W*(?:\(.*\))?", regex.IGNORECASE)
_HAS_LABEL = regex.compile(rf"^\W*(?:{_WORD})\b|\b(?:{_WORD})\W*$", regex.IGNORECASE)
# "Total assets" and "IT total", but not "Total Wine" or "All staff".
_READS_AS_LABEL = regex.compile(r"^(?:Sub-?t|T)otal \p{Ll}|[ -](?i:(?:sub-?)?totals?):?$")
_MAX_LABEL_CHARACTERS = 80


def total_rows(table: Table) -> list[int]:
    """A label alone doesn't settle it, as a supplier may be called Total."""
    own = table.columns[: len(table.names)]
    numbers = [column for column in own if column.kind == "number"]
    texts = [column for column in own if column.kind != "number"]
    sums = [_Sums(column) for column in numbers]
    totals = []
    for row in range(len(table.rows)):
        unread = [column for column in numbers if not column.figures[row]]
        labels = [c.cells[row] for c in (*unread, *texts) if not is_placeholder(c.cells[row])]
        if _is_total(labels, len(texts), [e.come_to(row) for e in sums if e.figures[row]]):
            totals.append(row)
            for each in sums:
                each.close()
        else:
            for each in sums:
                each.add(row)
    return totals


class _Sums:
    """Of a column: since its last total, and from the top."""

    def __init__(self, column: Column) -> None:
        self.figures = column.figures
        self._part = self._whole = Decimal(0)
        self._rows = 0

    def add(self, row: int) -> None:
        if figure := self.figures[row]:
            self._part, self._whole = self._part + figure.number, self._whole + figure.number
            self._rows += 1

    def close(self) -> None:
        self._part = Decimal(0)

    def come_to(self, row: int) -> bool:
        """But for rounding."""
        if not (figure := self.figures[row]) or not figure.number or self._rows < 2:
            return False
        slack = min(Decimal(1).scaleb(-figure.places), abs(figure.number) / 1000)
        return any(abs(each - figure.number) <= slack for each in (self._part, self._whole))


def _is_total(labels: Sequence[str], text_columns: int, add_up: Sequence[bool]) -> bool:
    """`add_up` tells of each of its figures whether it is the sum of those above."""
    if not labels:
        return text_columns > 0 and any(add_up)
    marked = [t for t in labels if len(t) <= _MAX_LABEL_CHARACTERS and _HAS_LABEL.search(t)]
    if not marked or not add_up:
        return False
    if len(marked) < len(labels):
        return all(add_up)
    if "all" in marked[0].lower().split():
        return any(add_up)
    is_plain = _IS_LABEL.fullmatch(marked[0]) or _READS_AS_LABEL.search(marked[0])
    return bool(is_plain) or text_columns > len(labels) or any(add_up)
