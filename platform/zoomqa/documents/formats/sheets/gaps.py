"""Tables that stand side by side, with empty columns between them."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

from zoomqa.documents.formats.sheets.grid import Cell, Row
from zoomqa.documents.splitting.tables import is_amount

_Group = dict[int, dict[int, Cell]]  # Columns that touch, each with its cells by row.


def side_by_side(table: list[Row]) -> list[list[Row]]:
    """An empty column divides tables, unless it only spaces the figures of one."""
    groups = _groups(table)
    starts = [
        min(right) for left, right in pairwise(groups) if _stands_alone(right, left, groups[0])
    ]
    if not starts:
        return [table]
    parts: list[dict[int, Row]] = [{} for _ in range(len(starts) + 1)]
    for row in table:
        for column, cell in row.cells.items():
            part = parts[bisect_right(starts, column)]
            part.setdefault(row.number, row._replace(cells={})).cells[column] = cell
    return [[row for row in part.values() if not _is_carried(row)] for part in parts]


def _groups(table: list[Row]) -> list[_Group]:
    """A merged cell bridges a gap, unless it is a title."""
    columns: _Group = defaultdict(dict)
    for row in table:
        for column, cell in row.cells.items():
            columns[column][row.number] = cell
    titles = {row.number for row in table if len(row.cells) == 1}
    groups, end = list[_Group](), -1
    for column, cells in sorted(columns.items()):
        if column > end:
            groups.append({})
        groups[-1][column] = cells
        widths = (cell.columns for number, cell in cells.items() if number not in titles)
        end = max(end, column + max(widths, default=1))
    return groups


def _stands_alone(group: _Group, left: _Group, first: _Group) -> bool:
    """It does if it has its own labels, or rows other than its neighbour's."""
    head, *cells = group[min(group)].values()
    if len(group) == 1:  # A note at the side.
        return bool(cells) and all(cell.is_carried for cell in cells)
    if len(left) == 1 and len(first) == 1:
        return False
    labels = sum(cell.value is None and not is_amount(cell.text) for cell in cells)
    if 2 * labels > len(cells) or head.text == next(iter(first[min(first)].values())).text:
        return True
    own, beside = (set().union(*each.values()) for each in (group, left))
    return not own <= beside or max(own) < max(beside) - 1


def _is_carried(row: Row) -> bool:
    return all(cell.is_carried for cell in row.cells.values())
