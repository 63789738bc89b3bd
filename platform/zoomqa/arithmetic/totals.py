"""Which rows are a table's own totals, averages and notes, and so must not be counted again."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

import regex

from zoomqa.arithmetic.table import Column, Table
from zoomqa.documents.splitting.tables import is_placeholder

_WORD = (
    r"(?:grand |sub[- ]?|zwischen|gesamt|sous-)?"
    r"(?:totals?|totaal|totale|totalt|sum|summe|somme|gesamt|average|avg|mean|median|overall|all)"
    r"|[合小総]計"
)
_IS_LABEL = regex.compile(rf"\W*(?:{_WORD})\W*(?:\(.*\))?", regex.IGNORECASE)
_HAS_LABEL = regex.compile(rf"^\W*(?:{_WORD})\b|\b(?:{_WORD})\W*$", regex.IGNORECASE)
_IS_NO_NAME = regex.compile(r"(?i)\W*(?:grand |sub[- ]?|zwischen|sous-)(?:totals?|summe)\W*")
# These are totals only if they add up.
_MAY_BE_LABEL = regex.compile(
    r"(?i)\b(?:net|netto|gross|brutto|due|payable|to pay|balance|full year|annual|ytd|combined"
    r"|altogether|insgesamt|\w+(?:summe|betrag))\b"
)
_IS_CHARGE = regex.compile(
    r"(?i)\b(?:vat|gst|tax|mwst|ust|tva|iva|btw|discount|shipping|delivery|postage|freight"
    r"|service charge|tip|deposit)\b"
)
_IS_NOTE = regex.compile(r"(?i)^(?:\*|(?:notes?|sources?)(?::|$)|\w+ed by$)|:$")
# "Total assets" and "IT total", but not "Total Wine" or "All staff".
_READS_AS_LABEL = regex.compile(r"^(?:Sub-?t|T)otal \p{Ll}|[ -](?i:(?:sub-?)?totals?):?$")
_MAX_LABEL_CHARACTERS = 80
_LEAST_SUBTOTAL = 10  # Smaller figures add up by chance.
_NO_COINCIDENCE = 3  # Significant digits of a sum.


class Summary(NamedTuple):
    rows: list[int]
    charges: list[str]  # The labels of those, such as VAT, that follow the total of the items.
    is_doubtful: bool  # Whether rows without a label may be items as well as totals.


def summary_of(table: Table) -> Summary:
    """A label alone doesn't settle it, as a supplier may be called Total."""
    if table.is_unpivoted:  # It was made without them.
        return Summary([], [], is_doubtful=False)
    own = table.columns[: len(table.names)]
    numbers = [column for column in own if column.kind == "number"]
    texts = [column for column in own if column.kind != "number"]
    sums = [_Sums(column) for column in numbers]
    rows: list[int] = []
    charges: dict[int, str] = {}
    unlabelled = set()
    for row in range(len(table.rows)):
        unread = [column for column in numbers if not column.figures[row]]
        labels = [c.cells[row] for c in (*unread, *texts) if not is_placeholder(c.cells[row])]
        filled = [each for each in sums if each.figures[row]]
        filled.sort(key=lambda each: -abs(each.number(row)))
        add_up = [each.come_to(row, least_rows=2 if labels else 1) for each in filled]
        if texts and filled and not labels:
            unlabelled.add(row)
        is_last_sum = row + 1 == len(table.rows) and any(e.is_no_coincidence(row) for e in filled)
        is_note = bool(sums and labels and not filled and _IS_NOTE.search(labels[0]))
        if is_last_sum or is_note or _is_total(labels, len(texts), add_up):
            rows.append(row)
            for each in sums:
                each.close()
            continue
        for each in sums:
            each.add(row)
        follows_total = (row - 1 in rows[-1:] and len(rows) < row) or row - 1 in charges
        cells = (column.cells[row] for column in own if follows_total)
        if label := next(filter(_IS_CHARGE.search, cells), ""):
            charges[row] = label
        else:
            charges.clear()  # The items go on, so those were items too.
    if unlabelled.isdisjoint(rows):  # Then a last one may be a total that is out of date.
        is_doubtful = unlabelled == {len(table.rows) - 1}
    else:  # Or it may be an item that happens to add up, as the second of two equal ones does.
        is_doubtful = not unlabelled.issubset(rows) or rows == [1]
    return Summary(sorted([*rows, *charges]), list(charges.values()), is_doubtful)


def may_be_total(label: str) -> bool:
    return bool(_HAS_LABEL.search(label) or _MAY_BE_LABEL.search(label))


def has_subtotals(column: Column, rows: Sequence[int]) -> bool:
    """Whether its figures fall into groups that each end, or each begin, with their own sum."""
    numbers = [figure.number for row in rows if (figure := column.figures[row]) and figure.number]
    for ordered in (numbers, numbers[::-1]):
        sizes, size, part = [], 0, Decimal(0)
        for number in ordered:
            if number == part and abs(number) >= _LEAST_SUBTOTAL:
                sizes.append(size)
                size, part = 0, Decimal(0)
            else:
                size, part = size + 1, part + number
        if len(sizes) > 1 and max(sizes) > 1 and size <= 1:
            return True
    return False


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

    def number(self, row: int) -> Decimal:
        return figure.number if (figure := self.figures[row]) else Decimal(0)

    def is_no_coincidence(self, row: int) -> bool:
        """Whether it is the sum of all above, as 10, 20 and 30 are by chance."""
        digits = self.number(row).normalize().as_tuple().digits
        return self._rows > 2 and len(digits) >= _NO_COINCIDENCE and self.number(row) == self._whole

    def close(self) -> None:
        self._part = Decimal(0)

    def come_to(self, row: int, least_rows: int) -> bool:
        """But for rounding."""
        if not (figure := self.figures[row]) or not figure.number or self._rows < least_rows:
            return False
        slack = min(Decimal(1).scaleb(-figure.places), abs(figure.number) / 1000)
        return any(abs(each - figure.number) <= slack for each in (self._part, self._whole))


def _is_total(labels: Sequence[str], text_columns: int, add_up: Sequence[bool]) -> bool:
    """`add_up` tells whether each of its figures, the largest first, is the sum of those above."""
    if not labels:
        return text_columns > 0 and any(add_up)
    if any(map(_IS_NO_NAME.fullmatch, labels)):
        return True
    marked = [t for t in labels if len(t) <= _MAX_LABEL_CHARACTERS and _HAS_LABEL.search(t)]
    if not marked:
        return len(labels) == 1 and any(add_up[:1]) and bool(_MAY_BE_LABEL.search(labels[0]))
    if len(marked) < len(labels):
        return any(add_up[:1])
    if not add_up:
        return text_columns > 1 and marked[0].strip(" :").lower() in ("total", "totals")
    if "all" in marked[0].lower().split():
        return any(add_up)
    is_plain = _IS_LABEL.fullmatch(marked[0]) or _READS_AS_LABEL.search(marked[0])
    return bool(is_plain) or text_columns > len(labels) or any(add_up)
