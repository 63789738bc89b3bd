"""Lines that keep to columns, which are a table or else prose that is read downwards."""

from collections.abc import Iterator, Sequence

from zoomqa.documents.formats.pdf.lines import Line
from zoomqa.documents.formats.pdf.order import is_prose
from zoomqa.documents.formats.pdf.worker.cells import Fragment


def with_columns_apart(lines: list[Line]) -> list[Line]:
    """Where the file goes across columns of prose, line by line, they are read down instead."""
    ordered: list[Line] = []
    for run in aligned_runs(lines):
        columns = columns_of(run)
        if len(columns) > 1 and not run[-1].is_ruled and all(map(is_prose, columns)):
            ordered += [Line(run[0].page, [fragment]) for column in columns for fragment in column]
        else:
            ordered += run
    return ordered


def aligned_runs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Lines of several fragments, with those that go on in one of their columns; or one line."""
    run: list[Line] = []
    gutters: list[Fragment] = []
    for line in lines:
        if run and not (gutters and _keeps_to_columns(line, run[-1], gutters)):
            yield run
            run, gutters = [], []
        run.append(line)
        if len(line.fragments) > len(gutters) + 1 and (
            line.is_ruled or not (line.level or line.is_field)
        ):
            gutters = line.fragments[1:]
    if run:
        yield run


def _keeps_to_columns(line: Line, above: Line, later_columns: Sequence[Fragment]) -> bool:
    if line.main.angle != above.main.angle:
        return False
    if above.is_ruled:
        return line.is_ruled
    drop = above.baseline - line.baseline
    if line.is_ruled:  # A header may be shaded instead.
        return len(line.fragments) == len(later_columns) + 1 and 0 < drop < 3.5 * line.main.size
    if (
        line.level
        or line.is_field
        or line.page != above.page
        or not -line.main.size < drop < 3.5 * line.main.size
    ):
        return False
    return len(line.fragments) > 1 or (
        drop < 2.2 * line.main.size
        and not any(line.left < column.left - 1 < line.right for column in later_columns)
    )


def column_edges(run: Sequence[Line]) -> list[Fragment]:
    return max((line.fragments for line in run), key=len)


def column_of(fragment: Fragment, edges: Sequence[Fragment]) -> int:
    overlaps = [min(fragment.right, edge.right) - max(fragment.left, edge.left) for edge in edges]
    return overlaps.index(max(overlaps))


def columns_of(run: Sequence[Line]) -> list[list[Fragment]]:
    edges = column_edges(run)
    if len(edges) > 4:  # No page has so many columns of prose.
        return []
    columns: list[list[Fragment]] = [[] for _ in edges]
    for line in run:
        for fragment in line.fragments:
            columns[column_of(fragment, edges)].append(fragment)
    return columns
