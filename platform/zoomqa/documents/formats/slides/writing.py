"""Writes a slide out: its title, its boxes under their columns' headings, and its notes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest

from zoomqa.documents.document import Document
from zoomqa.documents.formats.drawings.text import Paragraph
from zoomqa.documents.formats.flow.blocks import Table
from zoomqa.documents.formats.flow.tables import text_rows
from zoomqa.documents.formats.slides.boxes import Area, Box, is_label, stands_out
from zoomqa.documents.formats.slides.layout import Grid, Lane, Piece, in_reading_order
from zoomqa.documents.formats.tick_boxes import in_words, unchosen_replies
from zoomqa.documents.formats.writer import PICTURE, Marks, Writer
from zoomqa.documents.reading.outline import MINOR_LEVEL

_TITLE_LEVEL = 1
_LARGE_PICTURE = 0.2  # Of the slide. Less is taken for a logo or an icon.


@dataclass
class Slide:
    number: int
    area: Area
    title: str = ""
    boxes: list[Box] = field(default_factory=list)
    frames: list[Area] = field(default_factory=list)
    pictures: list[Area] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    running: list[str] = field(default_factory=list)  # Its footers, and its master's text.
    unread: list[str] = field(default_factory=list)


def slides_document(name: str, slides: Iterable[Slide], title: str) -> Document:
    writer = _SlideWriter(name)
    for slide in slides:
        writer.add_slide(slide)
    document = writer.document(title=title)
    assert document.structure
    # A slide that lists what later ones go through is no table of contents.
    blocks = tuple(
        replace(block, kind="row" if block.cells else "item") if block.kind == "matter" else block
        for block in document.structure.blocks
    )
    return replace(document, structure=replace(document.structure, blocks=blocks))


class _SlideWriter(Writer):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._written: set[str] = set()
        self._marks: Marks = []
        self._uses: Counter[str] = Counter()

    def add_slide(self, slide: Slide) -> None:
        self._marks = marks = [(0, f", slide {slide.number}")]
        title, boxes = (slide.title, slide.boxes) if slide.title else _with_title(slide.boxes)
        self.outline.close(_TITLE_LEVEL)
        self.add("heading", title, marks, _TITLE_LEVEL)
        self._uses = Counter(paragraph.text for box in boxes for paragraph in box.paragraphs)
        self._add_parts(in_reading_order(boxes, slide.frames), [], _TITLE_LEVEL + 1)
        self.outline.close(_TITLE_LEVEL + 1)
        fresh = [text for text in dict.fromkeys(slide.running) if text not in self._written]
        self._written.update(fresh)
        for text in [*slide.notes, *fresh]:
            self.add("paragraph", text, marks)
        covered = sum(picture.width * picture.height for picture in slide.pictures)
        is_pictured = covered > _LARGE_PICTURE * slide.area.width * slide.area.height
        for what in [*slide.unread, *([PICTURE] if is_pictured else [])]:
            self.leave_out(what, marks)

    def _add_parts(self, parts: Sequence[Piece], headings: Sequence[Paragraph], level: int) -> None:
        """`headings` are among the boxes' paragraphs, and have this `level`."""
        chosen = set(map(id, headings))  # Another may have the same words.
        inner = level + bool(headings)
        for part, following in zip_longest(parts, parts[1:]):
            if isinstance(part, Lane):
                self._add_parts(part.parts, self._headings(part), min(inner + 1, MINOR_LEVEL))
                self.outline.close(inner + 1)
                continue
            self.outline.close(inner)
            if isinstance(part, Grid):
                rows = [self.row(row, self._marks, not n) for n, row in enumerate(part.rows)]
                self.outline.table(rows)
                continue
            if part.add:
                part.add(self, self._marks)
            texts = [in_words(own.text) for own in part.paragraphs]
            unchosen = unchosen_replies(texts)
            for own, text, is_unchosen in zip(part.paragraphs, texts, unchosen, strict=True):
                if id(own) in chosen:
                    self.add("heading", text, self._marks, level)
                elif _stands_over(part, following):
                    self.add("heading", text, self._marks, inner)
                elif not is_unchosen:
                    self.add("item", text, self._marks, own.level)

    def _headings(self, lane: Lane) -> list[Paragraph]:
        """Its first paragraph, if that heads the rest; and any later one that is set like it."""
        head, *others = lane.parts
        if not isinstance(head, Box) or not head.opens_with_label:
            return []
        texts = [p for part in lane.parts if isinstance(part, Box) for p in part.paragraphs]
        first = texts[0]
        marked = [own for own, following in pairwise(texts) if _heads(own, following)]
        if marked and marked[0] is first:
            # A label that every card has, such as "Price", is part of each.
            later = [own for own in marked[1:] if self._uses[own.text] == 1]
            return [
                first,
                *(p for p in later if not (stands_out(first, p) or stands_out(p, first))),
            ]
        has_more = len(texts) > 1 or others
        return [first] if has_more and (lane.has_heading or len(texts) == 1) else []


def add_table(table: Table, writer: Writer, marks: Marks) -> None:
    writer.outline.table([writer.row(row.cells, marks, row.is_header) for row in text_rows(table)])


def _stands_over(box: Piece, following: Piece | None) -> bool:
    """Whether it is the heading of several columns."""
    if not (isinstance(box, Box) and box.is_label and isinstance(following, Lane)):
        return False
    head = following.parts[0]
    return isinstance(head, Box) and box.stands_out_from(head)


def _heads(paragraph: Paragraph, following: Paragraph) -> bool:
    return is_label(paragraph) and (stands_out(paragraph, following) or following.is_listed)


def _with_title(boxes: list[Box]) -> tuple[str, list[Box]]:
    """A title that was typed in an ordinary box is at the top, and in the largest type."""
    if len(boxes) > 1:
        top, *rest = sorted(boxes, key=lambda box: box.area.top)
        texts = [box for box in rest if box.paragraphs]
        if top.is_label and texts and all(map(top.stands_out_from, texts)):
            return top.text, rest
    return "", boxes
