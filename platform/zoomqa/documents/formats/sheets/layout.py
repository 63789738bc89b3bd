"""Telling a sheet's tables apart, from each other and from the text around them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from zoomqa.documents.formats.sheets.grid import Cell, Row
from zoomqa.documents.formats.sheets.tabular import (
    columns_of,
    figure_columns,
    has_header,
    is_bold,
    is_full,
    table_row,
)
from zoomqa.documents.reading.headers import is_scale
from zoomqa.documents.splitting.tables import is_amount, is_placeholder

_SAMPLE_ROWS = 8
_LONG_CHARACTERS = 50  # For a column's name.
_Group = dict[int, dict[int, Cell]]  # Columns that touch, each with its cells by row.


class Section(NamedTuple):
    lines: list[Row]  # Of one cell each: the titles and notes above the table.
    table: list[Row]


def sections(rows: Sequence[Row]) -> Iterator[Section]:
    for lines, table in stacked(rows):
        parts = _side_by_side(table)
        if len(parts) < 2:
            yield Section(lines, table)
            continue
        first, *others = (section for part in parts for section in stacked(part))
        yield Section(lines + first.lines, first.table)
        yield from others


def stacked(rows: Sequence[Row]) -> Iterator[Section]:
    """Those that stand one above another."""
    section, lines = Section([], []), list[Row]()
    for number, row in enumerate(rows):
        if len(row.cells) == 1:
            lines.append(row)
            continue
        table = section.table
        if table and _goes_on(table, lines, row, rows[number + 1 : number + _SAMPLE_ROWS]):
            table += [*lines, row]
        else:
            if table:
                yield _ended(section, lines, row)
            section = _begun(lines, row)
        lines = []
    if section.table:
        yield _ended(section, lines, None)
    if lines:
        yield Section(lines, [])


def _begun(lines: list[Row], row: Row) -> Section:
    """A name right above a later column is a part of the header."""
    is_above = lines and not row.is_apart_from(lines[-1]) and min(lines[-1].cells) > min(row.cells)
    if is_above and _is_brief(lines[-1]):
        return Section(lines[:-1], [lines[-1], row])
    return Section(lines, [row])


def _ended(section: Section, lines: list[Row], following: Row | None) -> Section:
    """It takes the lines that touch it, unless they touch the next table too."""
    run = [section.table[-1], *lines, *filter(None, [following])]
    gaps = (n for n, (above, row) in enumerate(pairwise(run)) if row.is_apart_from(above))
    touching = next(gaps, 0 if following else len(lines))
    section.table.extend(lines[:touching])
    del lines[:touching]
    return section


def _goes_on(table: list[Row], lines: list[Row], row: Row, below: Sequence[Row]) -> bool:
    """Whether the row belongs to the table above, which may have empty rows between its parts."""
    is_apart = any(b.is_apart_from(a) for a, b in pairwise([table[-1], *lines, row]))
    is_led = bool(lines) or _first_text(row) == _first_text(table[0])
    is_marked = is_bold(row) or (is_led and not figure_columns(row))
    if not is_apart and not is_marked:
        return True
    sample = table[:2] + table[max(2, len(table) - _SAMPLE_ROWS) :]
    head, *body = (each for each in sample if len(each.cells) > 1)
    below = list(_touching(row, below))
    if not is_apart:
        is_repeated = row.cells == head.cells and is_bold(row)
        is_over_figures = is_bold(row) or _names_figures(row, below)
        is_new = is_repeated or (
            _could_be_header(row, below) and _names_figures(row, body) and is_over_figures
        )
        return not (below and is_new)
    if not body and _is_spaced(head):  # The titles of tables that stand side by side.
        return True
    if not _fits(row, sample) or (lines and body and not has_header(table)):
        return False
    return not (_could_be_header(row, below) and _is_header(row, head, body, below))


def _first_text(row: Row) -> str:
    return row.cells[min(row.cells)].text


def _could_be_header(row: Row, below: Sequence[Row]) -> bool:
    columns = columns_of([row, *below])
    is_numbered = is_amount(row.cells.get(columns[0], Cell("")).text)
    return is_full(row, columns) and _is_brief(row) and not is_numbered


def _is_brief(row: Row) -> bool:
    most = _LONG_CHARACTERS * (4 if is_bold(row) else 1)
    return all(len(cell.text) <= most for cell in row.cells.values())


def _is_header(row: Row, head: Row, body: Sequence[Row], below: Sequence[Row]) -> bool:
    if _names_figures(row, body) or _names_figures(row, below):
        return True
    if figure_columns(row):
        is_like_head = is_bold(row) or (bool(body) and bool(figure_columns(head)))
        return is_like_head and _is_scale(row, below)
    if is_bold(row) and not (body and is_bold(body[-1])):
        return True
    if not below or not body or any(map(figure_columns, body)):
        return False
    return not _is_like_body(row, head, body, below)


def _touching(row: Row, below: Sequence[Row]) -> Iterator[Row]:
    for above, following in pairwise([row, *below]):
        if following.is_apart_from(above):
            return
        if len(following.cells) > 1:
            yield following


def _is_spaced(row: Row) -> bool:
    return all(a + row.cells[a].columns < b for a, b in pairwise(sorted(row.cells)))


def _fits(row: Row, rows: Sequence[Row]) -> bool:
    """Whether it is in their columns. A header may leave the first one empty."""
    ends = (column + cell.columns for each in rows for column, cell in each.cells.items())
    return min(row.cells) >= min(columns_of(rows)) - 1 and max(row.cells) < max(ends)


def _names_figures(row: Row, rows: Sequence[Row]) -> bool:
    """Whether it has words, years or dates, and no figure, in their columns of figures."""
    columns = set().union(*map(figure_columns, rows)) & row.cells.keys()
    names = [row.cells[column].text for column in columns]
    if columns & figure_columns(row) or (len(names) == 1 and names[0].isdigit()):
        return False
    return any(not is_placeholder(name) for name in names)


def _is_scale(row: Row, below: Sequence[Row]) -> bool:
    columns = columns_of([row, *below])
    return is_scale(table_row(row, columns), [table_row(each, columns) for each in below])


def _is_like_body(row: Row, head: Row, body: Sequence[Row], below: Sequence[Row]) -> bool:
    """Among words alone. Where nothing tells, an empty row ends a table, as it does for Excel."""
    votes = 0
    for column, cell in row.cells.items():
        name = head.cells.get(column, Cell("")).text
        before, after = (
            {r.cells[column].text for r in rows if column in r.cells} for rows in (body, below)
        )
        form = _form(cell.text)
        if cell.text == name or form not in map(_form, before | after):
            votes -= 1
        elif cell.text in before | after or (form != _form(name) and form in map(_form, before)):
            votes += 1
    return votes > 0


def _form(text: str) -> tuple[bool, ...]:
    has_digits, is_long = any(map(str.isdigit, text)), len(text) > _LONG_CHARACTERS
    return has_digits, is_long, "@" in text, " " in text and text.istitle(), text.islower()


def _side_by_side(table: list[Row]) -> list[list[Row]]:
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
