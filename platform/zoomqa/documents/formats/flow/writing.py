"""Writes blocks out, each with its kind and its place. Headers and footers come first, once."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, zip_longest

from zoomqa.documents.formats.flow.blocks import (
    NEW_PAGE,
    NOT_FILLED_IN,
    PAGE_NUMBER,
    Block,
    Label,
    Paragraph,
    Table,
    Unread,
    opening,
)
from zoomqa.documents.formats.flow.sections import Sections
from zoomqa.documents.formats.flow.tables import embedded_and_unread, is_layout, one_line, text_rows
from zoomqa.documents.formats.tick_boxes import unchosen_replies
from zoomqa.documents.formats.writer import Marks, Writer
from zoomqa.documents.reading.outline import MINOR_LEVEL
from zoomqa.documents.structure import Kind
from zoomqa.text.regions import Span

_SPACE = re.compile(r"[^\S\n\f]+")
_LINE_BREAK = re.compile(r" ?\n[ \n]*")
_BESIDE = r"[ \t|•·–—-]{0,9}"
_PAGE = re.compile(
    rf"{_BESIDE}(?:\b(?:pages?|pg?\.|seite|p[aá]gina)[:| ]{{0,3}})?{PAGE_NUMBER}"
    rf"(?: {{0,3}}(?:/|\w{{2,3}}) {{0,3}}(?:{PAGE_NUMBER}|\d+\b))?{_BESIDE}(?:P ?a ?g ?e\b)?",
    re.IGNORECASE,
)


class CountingWriter(Writer):
    """Every place ends in the number of its paragraph, of which a table's row is one."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.margin = ""  # Or "header" or "footer", while that is written. It has no paragraphs.
        self._count = 0

    def place(self, text: str, marks: Marks) -> Span:
        self._count += not self.margin
        places = [(offset, self._numbered(place)) for offset, place in marks or [(0, "")]]
        return super().place(text, places)

    def leave_out(self, what: str, marks: Marks) -> None:
        super().leave_out(what, [(0, self._numbered(marks[0][1]))])

    def _numbered(self, place: str) -> str:
        return f", {self.margin}" if self.margin else f"{place}, paragraph {max(self._count, 1)}"


def write_flow(
    writer: CountingWriter,
    body: Sequence[Block],
    running: dict[str, list[Block]],
    page_place: Callable[[int], str] = lambda page: "",
) -> None:
    """`running` has the blocks of every "header" and every "footer"."""
    written: set[object] = {NOT_FILLED_IN}
    for kind, blocks in running.items():
        remove_page_numbers(blocks)
        writer.margin = kind
        _BlockWriter(writer, page_place).write(list(_without_repeats(blocks, written)))
        writer.margin = ""
    _BlockWriter(writer, page_place).write(body)


def remove_page_numbers(blocks: Sequence[Block]) -> bool:
    """Returns whether there were any."""
    found = False
    for block in blocks:
        if isinstance(block, Table):
            found |= remove_page_numbers(block.blocks)
        elif isinstance(block, Paragraph) and PAGE_NUMBER in block.text:
            block.text, found = _PAGE.sub(" ", block.text), True
    return found


def _without_repeats(blocks: Sequence[Block], written: set[object]) -> Iterator[Block]:
    for block in blocks:
        key = one_line([block]) if isinstance(block, Paragraph | Table) else block
        if key and key not in written:
            written.add(key)
            yield block


class _BlockWriter:
    def __init__(self, writer: CountingWriter, page_place: Callable[[int], str]) -> None:
        self._writer, self._page_place = writer, page_place
        self._sections = Sections()

    def write(self, blocks: Sequence[Block]) -> None:
        blocks = _with_code_joined(blocks)
        unchosen = unchosen_replies([b.text if isinstance(b, Paragraph) else " " for b in blocks])
        for block, following, is_unchosen in zip_longest(blocks, blocks[1:], unchosen):
            if isinstance(block, Paragraph):
                self._paragraph(block, "matter" if is_unchosen else self._kind(block, following))
            elif isinstance(block, Table):
                self._table(block)
            elif isinstance(block, Unread):
                self._writer.leave_out(block.what, [(0, self._place(block.page))])
            else:
                block.add(self._writer, [(0, self._place(block.page))])

    def _kind(self, paragraph: Paragraph, following: Block | None) -> Kind:
        form, label, text = paragraph.format, paragraph.label, paragraph.text.strip()
        if paragraph.has_boxes:
            return "item"
        if form.kind in ("matter", "code"):
            return form.kind
        if self._writer.margin or text == NOT_FILLED_IN:
            return "paragraph"
        # A sentence in bold is a warning, unless it is numbered, as in an FAQ.
        is_title = not text.endswith((".", "!", ";", ",")) or (text[0].isdecimal() and not label)
        if form.kind == "heading" or (form.is_outlined and is_title):
            return "heading"
        if paragraph.has_letters and paragraph.navigates:
            return "matter"
        is_title = is_title and paragraph.has_letters and paragraph.is_bold and not form.is_caption
        if label or form.kind == "item":
            return "heading" if is_title and _opens_section(label, following) else "item"
        return "heading" if is_title else "paragraph"

    def _paragraph(self, paragraph: Paragraph, kind: Kind) -> None:
        form, label, text = paragraph.format, paragraph.label, paragraph.text.strip()
        if not text and not opening(label):
            return
        full, level = "", max(form.level * (not form.is_outlined), label.level + 1 if label else 1)
        if kind == "heading":
            minor = MINOR_LEVEL + (label.level if label else 0)
            level = form.level if form.kind == "heading" or form.is_outlined else minor
            self._sections.heading(level, label, text)
        elif kind == "item" and label and label.full:
            if ended := self._sections.end_before(label):
                self._writer.outline.close(ended)
            full, depth = self._sections.clause(label)
            level = max(level, depth)
        elif kind == "paragraph":
            self._sections.paragraph(text)
        if kind != "code":
            text = _LINE_BREAK.sub("\n", _SPACE.sub(" ", text))
        if self._writer.margin and text:
            text = f"Page {self._writer.margin}: {text}"
        pieces = (opening(label, full) + text).rstrip().split(NEW_PAGE)
        starts = accumulate(map(len, pieces[:-1]), initial=0)
        marks = [(at, self._place(page)) for at, page in zip(starts, paragraph.pages, strict=False)]
        self._writer.add(kind, "".join(pieces), marks, level)

    def _table(self, table: Table) -> None:
        if is_layout(table):
            for cell in (cell for row in table.rows for cell in row.cells if not cell.continues):
                self.write(cell.blocks)
            return
        writer, rows = self._writer, []
        for cells, is_header, page in text_rows(table):
            if writer.margin and len(cells) == 2:  # Such as "Owner, Ida" over "Version, 3".
                is_header = False
            rows.append(writer.row(cells, [(0, self._place(page))], is_header))
        writer.outline.table(rows)
        self.write(list(embedded_and_unread([table])))

    def _place(self, page: int) -> str:
        return self._page_place(page) + self._sections.place


def _opens_section(label: Label | None, following: Block | None) -> bool:
    """Unlike an item of a list in bold, it is numbered and has text of its own."""
    if not label or not label.full or following is None:
        return False
    other = following.label if isinstance(following, Paragraph) else None
    return not other or other.sequence != label.sequence or other.level > label.level


def _with_code_joined(blocks: Sequence[Block]) -> list[Block]:
    """Each line of code is a paragraph."""
    joined: list[Block] = []
    for is_code, group in groupby(blocks, _is_code):
        own = list(group)
        lines = [block for block in own if is_code and isinstance(block, Paragraph)]
        text = "\n".join(line.text.replace(NEW_PAGE, "") for line in lines)
        joined += [replace(lines[0], text=text)] if lines else own
    return joined


def _is_code(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.format.kind == "code"
