"""From lines to paragraphs, items, code and tables, which may run on over columns and pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from zoomqa.documents.formats.pdf.columns import aligned_runs, column_edges, column_of
from zoomqa.documents.formats.pdf.joiner import Joiner
from zoomqa.documents.formats.pdf.lines import Line, Pages
from zoomqa.documents.formats.text import BULLET
from zoomqa.documents.formats.writer import Writer
from zoomqa.documents.landmarks import BY_OCR
from zoomqa.documents.structure import Kind

_ENDS_SENTENCE = re.compile(r"[.!?:][\"'”’)\]⁰-⁹¹²³]*$")
_ENDS_IN_LEADER = re.compile(r"(?:\. ?){4}\s*\w{1,4}$")
_SYMBOL_BULLET = re.compile("[\ue000-\uf8ff●○■–—∙·] ")
_PARAGRAPH_GAP = 1.17  # Times the usual distance between lines.
_FOOTNOTE_SIZE = 0.93
_MAX_FOOT_LINES = 2
_MAX_COLUMNS = 100
_LIST_INDENT = 60  # Points.
_SHORT_LINE = 40  # Characters.


def add_blocks(writer: Writer, pages: Pages, body_size: float, places: Sequence[str]) -> None:
    """`places` has each page's part of a location."""
    blocks = _BlockWriter(writer, pages, body_size, places)
    for lines in pages:
        notes = _footnotes(lines, body_size)
        for run in aligned_runs(
            [line for line in lines if not line.is_aside and line not in notes]
        ):
            rows = _table_rows(run)
            if rows:
                blocks.add_table(run[:rows])
            for line in run[rows:]:
                blocks.add(line)
        blocks.set_aside([line for line in lines if line.is_aside or line in notes])
    blocks.end_block()


def _is_small_print(line: Line, body_size: float) -> bool:
    return line.main.size < _FOOTNOTE_SIZE * body_size and not line.is_ruled


def _footnotes(lines: Sequence[Line], body_size: float) -> set[Line]:
    """The small print that ends a page, if it begins with a footnote's mark."""
    start = len(lines)
    while start and _is_small_print(lines[start - 1], body_size):
        start -= 1
    for number in range(start, len(lines) if start else 0):
        if re.match(r"[⁰-⁹¹²³*†‡]|\d{1,3}\.? ?[A-Z]", lines[number].text):
            return set(lines[number:])
    # Or it may be the foot of a first page, which has no fellows to be known by.
    return set(lines[start:]) if start and len(lines) - start <= _MAX_FOOT_LINES else set()


def _table_rows(run: Sequence[Line]) -> int:
    """How many of the lines are a table. Text that follows it may also fit its first column."""
    rows = [number for number, line in enumerate(run) if len(line.fragments) > 1]
    if run[-1].is_ruled:
        return len(run)
    if len(rows) < 2 or len(edges := column_edges(run)) > _MAX_COLUMNS:
        return 0
    is_code = all(fragment.mono for number in rows for fragment in run[number].fragments)
    if is_code or any(_ENDS_IN_LEADER.search(run[number].text) for number in rows):
        return 0
    end = rows[-1] + 1
    while end < len(run) and (column_of(run[end].main, edges) or _goes_on(run[end])):
        end += 1
    return end


class _BlockWriter:
    def __init__(
        self, writer: Writer, pages: Pages, body_size: float, places: Sequence[str]
    ) -> None:
        self._writer, self._places = writer, places
        self._open: list[Line] = []
        self._asides: list[Line] = []
        self._list_margin: float | None = None
        self._table: list[tuple[list[str], Line]] = []
        lines = [line for page in pages for line in page]
        self._joiner = Joiner(lines)
        drops = Counter(
            round((above.baseline - line.baseline) / line.main.size, 1)
            for above, line in pairwise(lines)
            if above.main.size == line.main.size == body_size
            and not _ENDS_SENTENCE.search(above.text)
        )
        self._leading = next((drop for drop, _ in drops.most_common() if 0.8 < drop < 3), 1.2)
        self._all_mono = sum(line.main.mono for line in lines) > 0.8 * len(lines)  # A typescript.

    def add(self, line: Line) -> None:
        if self._table or (self._open and self._begins_block(line)):
            above = self._open[-1:]
            self.end_block()
            if (
                above
                and above[0].text.endswith(":")
                and 0 < line.left - above[0].left < _LIST_INDENT
            ):
                self._list_margin = line.left
            elif not self._is_listed(line):
                self._list_margin = None
        self._open.append(line)

    def _is_listed(self, line: Line) -> bool:
        """Indented after a lead-in. Some programs draw a list's bullets, which are then no text."""
        return self._list_margin is not None and abs(line.left - self._list_margin) < 1

    def set_aside(self, lines: Sequence[Line]) -> None:
        """They wait until the paragraph that they interrupt has ended."""
        self._asides += lines

    def add_table(self, run: Sequence[Line]) -> None:
        rows = list(self._rows(run))
        goes_on = self._table and self._table[-1][1].page < run[0].page
        if goes_on and len(self._table[0][0]) == len(rows[0]):  # From the page before.
            rows = [row for row in rows if row != self._table[0][0]]
        else:
            self.end_block()
        self._table += [(row, run[0]) for row in rows]

    def end_block(self) -> None:
        writer = self._writer
        if self._table:
            rows = [writer.row(cells, [(0, self._place(line))]) for cells, line in self._table]
            writer.outline.table(rows)
        self._write(self._open)
        asides, self._open, self._table, self._asides = self._asides, [], [], []
        for line in asides:
            self.add(line)
        self._write(self._open)
        self._open = []

    def _write(self, lines: Sequence[Line]) -> None:
        if lines:
            kind = self._kind(lines)
            text, starts = self._joiner.joined([line.text for line in lines], kind == "code")
            marks = [(at, self._place(line)) for at, line in zip(starts, lines, strict=True)]
            self._writer.add(kind, text, marks, lines[0].level or 1)

    def _place(self, line: Line) -> str:
        return self._places[line.page - 1] + (BY_OCR if line.main.by_ocr else "")

    def _kind(self, lines: Sequence[Line]) -> Kind:
        if lines[0].level:
            return "heading"
        if all(map(self._is_code, lines)):
            return "code"
        return "item" if _is_item(lines[0]) or self._is_listed(lines[0]) else "paragraph"

    def _is_code(self, line: Line) -> bool:
        return not self._all_mono and all(fragment.mono for fragment in line.fragments)

    def _begins_block(self, line: Line) -> bool:
        above = self._open[-1]
        size, drop = line.main.size, above.baseline - line.baseline
        is_below = above.page == line.page and drop > 0
        if above.page == line.page and (
            above.main.angle != line.main.angle or above.main.by_ocr != line.main.by_ocr
        ):
            return True
        if above.level or line.level:
            return above.level != line.level or not is_below or drop > 1.7 * size
        if above.is_field or line.is_field or _ENDS_IN_LEADER.search(above.text):
            return True
        if self._is_code(line) and all(map(self._is_code, self._open[-3:])):
            return is_below and drop > 2.5 * self._leading * size
        is_finished = _ENDS_SENTENCE.search(above.text) is not None
        if abs(above.main.size - size) > 0.15 * size:
            return True
        if _is_item(line) and (
            is_finished or not line.text[0].isalnum() or _is_item(self._open[0])
        ):
            return True
        if not is_below:  # The top of a column or a page.
            return is_finished or self._is_code(line) != self._is_code(above) or above.is_aside
        if drop > _PARAGRAPH_GAP * self._leading * size:
            return (
                is_finished
                or not line.text[0].islower()
                or self._is_code(line)
                or self._is_code(above)
            )
        if self._is_code(line) and above.text.endswith(":"):
            return True
        if self._is_listed(line) and self._is_listed(above) and len(above.text) < _SHORT_LINE:
            return True
        # A line that left room for the next one's first word was ended on purpose.
        first_word = (line.right - line.left) * (len(line.text.split()[0]) + 2) / len(line.text)
        margin = max(each.right for each in (line, *self._open[-3:]))
        return (
            above.right + first_word < margin - size
            and not line.text[0].islower()
            and (is_finished or above.right - above.left < 0.6 * (margin - above.left))
        )

    def _rows(self, run: Sequence[Line]) -> Iterator[list[str]]:
        """A line that leaves the first column empty, or goes on in lower case, is a wrapped row."""
        edges, rows = column_edges(run), list[list[list[str]]]()
        for line in run:
            columns = [column_of(fragment, edges) for fragment in line.fragments]
            is_partial = len(columns) < len(edges)
            has_words = any(map(str.isalpha, line.text))
            is_wrapped = is_partial and has_words and (columns[0] > 0 or _goes_on(line))
            if not (rows and is_wrapped) or line.is_ruled:
                rows.append([[] for _ in edges])
            for column, fragment in zip(columns, line.fragments, strict=True):
                rows[-1][column] += fragment.text.split("\n")
        return ([self._joiner.joined(cell)[0] for cell in row] for row in rows)


def _goes_on(line: Line) -> bool:
    return line.text[0].islower() and not line.main.mono


def _is_item(line: Line) -> bool:
    return bool(BULLET.match(line.text) or _SYMBOL_BULLET.match(line.text))
