"""Which of a table's rows are its header, and what they call each column."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from zoomqa.documents.splitting.tables import TableRow, is_amount, is_figure, is_placeholder

_MAX_HEADER_ROWS = 5
_MAX_NAME_CHARACTERS = 200
_SAMPLE_ROWS = 20
_NUMBER = re.compile(r"\W{0,6}?(-?\d[\d,]{0,20}(?:\.\d{1,20})?)\W{0,4}")
_MEASURE = re.compile(r"\d[\d.,]* ?([a-z]{1,6})")
_PLAIN = re.compile(r"-?9(?:[.,:]9)*")  # The form of a number with no currency or other sign.
_ROUND = re.compile(r"\d{0,2}5?")  # Significant digits, as of 28, 500 or 0.125.


def header_depth(rows: Sequence[TableRow]) -> int:
    """How many rows the header takes. It may be several deep."""
    rows = _without_idle_marks(rows)
    limit = min(len(rows) - 1, _MAX_HEADER_ROWS)
    depth = 0
    while depth < limit and rows[depth].is_header:
        depth += 1
    if depth == 0 and limit > 0 and _begins_with_header(rows):
        depth = 1
    while 0 < depth < limit and _goes_on_heading(rows[depth - 1], rows[depth], rows[depth + 1 :]):
        depth += 1
    return depth


def _without_idle_marks(rows: Sequence[TableRow]) -> Sequence[TableRow]:
    """Where more rows are bold than a header could have, as in a form, bold tells nothing."""
    marked = list(takewhile(lambda row: row.is_header, rows))
    are_pairs = all(len(row.cells) == 2 for row in marked)
    if len(marked) > 2 and (are_pairs or len(marked) > min(len(rows) - 1, _MAX_HEADER_ROWS)):
        return [*(row._replace(is_header=None) for row in marked), *rows[len(marked) :]]
    return rows


def _begins_with_header(rows: Sequence[TableRow]) -> bool:
    """Two columns are most often names with their values, unless the second holds only figures."""
    first, *rest = rows
    if _has_figures(first):
        return is_scale(first, rest) or (first.is_header is None and _names_figures(first, rest))
    is_form = [cell.endswith(":") for cell in first.cells[:3]] == [True, False, True]
    if first.is_header is False or is_form:
        return False
    if len(first.cells) != 2 or _are_measures(rest):
        return True
    return all(_has_figures(row) or not any(row.cells[1:]) for row in rest)


def _are_measures(rows: Sequence[TableRow]) -> bool:
    """Whether their second cells are numbers of one unit, as "2 kg" and "1.5 kg" are."""
    measures = (_MEASURE.fullmatch("".join(row.cells[1:2])) for row in rows)
    units = {measure and measure[1] for measure in measures}
    return len(rows) > 1 and len(units) == 1 and None not in units


def _goes_on_heading(above: TableRow, row: TableRow, below: Sequence[TableRow]) -> bool:
    if not any(row.cells[1:]) or max(map(len, row.cells)) > _MAX_NAME_CHARACTERS:
        return False
    if row.is_header:
        return True
    names = above.cells[1:]
    distinct = len(set(names) - {""})
    spans_columns = distinct < len(names)
    has_no_label = row.cells[0] in ("", above.cells[0])
    if _has_figures(row):
        if has_no_label:
            return spans_columns and below[0].cells[0] not in ("", row.cells[0])
        numbers = _numbers(row)
        divides = _has_merged_cells(above) and len(numbers) > 1 and _is_round_and_rising(numbers)
        return distinct == 1 and not above.cells[0] and (divides or is_scale(row, below))
    if any(map(_has_figures, below)):
        return not row.cells[0] or spans_columns
    return spans_columns and (has_no_label or (not above.cells[0] and _has_merged_cells(above)))


def is_scale(row: TableRow, below: Sequence[TableRow]) -> bool:
    """Whether its numbers name the columns, as sizes, grades and quantities do."""
    numbers, below = _numbers(row), below[:_SAMPLE_ROWS]
    if len(numbers) < 2 or not below or is_amount(row.cells[0]):
        return False
    if not row.cells[0]:
        return bool(below[0].cells[0])
    forms = _forms(row)
    is_unlike = all(forms.isdisjoint(_forms(other)) for other in below)
    if not is_unlike and not all(map(_PLAIN.fullmatch, forms)):
        return False
    if is_unlike and forms == {"9"} and len(set(numbers)) == len(numbers) > 2:
        return True
    others = [_numbers(other) for other in below]
    low, high = min(numbers), max(numbers)
    is_apart = not any(low <= number <= high for each in others for number in each)
    steps = [second - first for first, second in pairwise(numbers)]
    if len(steps) == 1:
        return (steps[0] in (1, 2) and is_apart) or (is_unlike and _is_round_and_rising(numbers))
    if steps[0] and all(math.isclose(step, steps[0], rel_tol=1e-6) for step in steps):
        return True
    follows_it = all(each in (sorted(each), sorted(each, reverse=True)) for each in others)
    return _is_round_and_rising(numbers) and (len(steps) > 2 or is_apart or follows_it)


def _is_round_and_rising(numbers: Sequence[float]) -> bool:
    digits = (f"{abs(number):.6f}".replace(".", "").strip("0") for number in numbers)
    return all(map(_ROUND.fullmatch, digits)) and all(a < b for a, b in pairwise(numbers))


def _numbers(row: TableRow) -> list[float]:
    if row.values:
        return [value for value in row.values[1:] if isinstance(value, float)]
    found = (_NUMBER.fullmatch(cell) for cell in row.cells[1:])
    return [float(number[1].replace(",", "")) for number in found if number]


def _forms(row: TableRow) -> set[str]:
    """Of its figures, such as "$9.9"."""
    return {re.sub(r"\d+", "9", row.cells[column]) for column in _figure_columns(row)}


def _figure_columns(row: TableRow) -> set[int]:
    values = row.values or (None,) * len(row.cells)
    return {n for n in range(1, len(row.cells)) if is_figure(row.cells[n], values[n])}


def _has_figures(row: TableRow) -> bool:
    return bool(_figure_columns(row))


def _names_figures(row: TableRow, below: Sequence[TableRow]) -> bool:
    """Whether it has more words over columns of figures than it has figures."""
    columns = set.intersection(*map(_figure_columns, below[:_SAMPLE_ROWS]))
    figures = _figure_columns(row)
    words = {cell for n, cell in enumerate(row.cells) if n in columns - figures}
    return sum(not is_placeholder(cell) and not cell.isdigit() for cell in words) > len(figures)


def _has_merged_cells(row: TableRow) -> bool:
    """Where the format knows of them, their text stands in each of their columns."""
    return any(left and left == right for left, right in pairwise(row.cells))


def column_names(rows: Sequence[TableRow], depth: int) -> tuple[str, ...]:
    header = rows[:depth]
    width = max((len(row.cells) for row in header), default=0)
    names: list[list[str]] = [[] for _ in range(width)]
    for row in header:
        is_last = row is header[-1]
        if depth > 1 and _is_true_of_every_column(row, header[-1], width):
            continue
        spanning, is_spread = "", is_last or _has_merged_cells(row)
        for column, cell in enumerate(row.cells + ("",) * (width - len(row.cells))):
            if column and not is_spread:  # A merged cell is saved as its first column's.
                cell = spanning = cell or spanning
            if cell and cell not in names[column]:
                names[column].append(cell)
    joined = [" ".join(parts) for parts in names]
    if depth and not is_amount(rows[depth].cells[0]):
        joined = _with_scale_named(joined)
    return tuple(name[:_MAX_NAME_CHARACTERS] for name in joined)


def _is_true_of_every_column(row: TableRow, last: TableRow, width: int) -> bool:
    """As a title is, or "Year ended" over years. Other names need what stands over them."""
    labels = set(row.cells[1:]) - {""}
    if not labels or labels == {row.cells[0]}:
        return row is not last
    is_over_dates = not _has_figures(last) and any(map(str.isdigit, "".join(last.cells[1:])))
    is_needless = (row is last or is_over_dates) and not _has_merged_cells(row)
    return len(labels) == 1 and width > 2 and is_needless


def _with_scale_named(names: list[str]) -> list[str]:
    """In "Size, 38, 40" the first cell says what the numbers are, and not what stands under it."""
    corner, *others = names
    numbers = [name for name in others[:2] if is_amount(name) and _NUMBER.fullmatch(name)]
    if len(numbers) < 2 or not corner or is_amount(corner):
        return names
    return ["", *(f"{corner} {name}" if _NUMBER.fullmatch(name) else name for name in others)]
