"""Reads a story, which in Word is any flow of text: the body, a note, a header, a text box."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.office.package import Part
from zoomqa.documents.formats.ticks import EMPTY, TICKED, in_words
from zoomqa.documents.formats.word.blocks import (
    NEW_PAGE,
    NOTE,
    Block,
    Embedded,
    Paragraph,
    Unread,
)
from zoomqa.documents.formats.word.fields import Fields
from zoomqa.documents.formats.word.grid import read_table
from zoomqa.documents.formats.word.markup import M, W, child
from zoomqa.documents.formats.word.notes import Notes, note_text, with_notes
from zoomqa.documents.formats.word.numbering import Counters
from zoomqa.documents.formats.word.objects import contents
from zoomqa.documents.formats.word.pages import Pages
from zoomqa.documents.formats.word.runs import Runs
from zoomqa.documents.formats.word.styles import ParagraphFormat, Styles
from zoomqa.documents.formats.word.tables import besides_text
from zoomqa.documents.formats.writer import Marks, Writer

_MAX_REPEATED_CHARACTERS = 300  # Of a note that is referred to again.


@dataclass
class Story:
    part: Part
    styles: Styles
    counters: Counters
    add_file: Callable[[str, Writer, Marks], None]  # One that is merged in, by its path.
    pages: Pages = field(default_factory=Pages)
    fields: Fields = field(default_factory=Fields)
    notes: dict[str, Notes] = field(default_factory=dict)  # By the tag of their references.

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent:
            if element.tag == f"{W}p" and len(element):
                yield from self._paragraph(element, child(element, "pPr"))
            elif element.tag == f"{W}p":
                self.pages.add_lines(1, is_seen=False)
            elif element.tag == f"{W}tbl":
                yield read_table(element, self.blocks, self.pages)
            elif element.tag == f"{W}altChunk":
                yield Embedded(
                    partial(self.add_file, self.part.path_of(element)), self.pages.current
                )
                self.pages.add_lines(float("inf"))
            elif element.tag in (f"{M}oMath", f"{M}oMathPara"):
                yield from self._paragraph([element], None)

    def _paragraph(self, content: Iterable[Element], properties: Element | None) -> Iterator[Block]:
        form = self.styles.of_paragraph(properties)
        if form.starts_page:
            self.pages.start_page()
        runs = Runs(form, self.styles, self.fields, self.pages)
        paragraph = runs.read(content)
        page = paragraph.pages[0] if paragraph.pages else self.pages.current
        ends_section = child(properties, "sectPr") is not None
        # An empty paragraph has its number too, unless it is hidden or only ends a section.
        if paragraph.pages or not (ends_section or self._is_mark_hidden(properties, form)):
            paragraph.label = self.counters.label(form)
        if paragraph.label and paragraph.label.shown and not paragraph.pages:
            paragraph.pages.append(page)
        notes = [self._note(reference) for reference in runs.references]
        yield from finished(paragraph, [text for text, _ in notes])
        yield from (block for _, others in notes for block in others)
        yield from (Unread(what, page) for what in dict.fromkeys(runs.unread))
        for anchored, own_page in runs.objects:
            yield from self._anchored(anchored, own_page)
        self.pages.add_lines(1, is_seen=False)
        if ends_section:
            self.pages.end_section()

    def _is_mark_hidden(self, properties: Element | None, form: ParagraphFormat) -> bool:
        return self.styles.of_run(child(properties, "rPr"), form).is_hidden

    def _note(self, reference: Element) -> tuple[str, list[Block]]:
        """Its text, and whatever else it holds."""
        notes, key = self.notes.get(reference.tag), reference.get(f"{W}id")
        if notes and key in notes.given:
            return notes.given[key], []
        note = notes and notes.take(reference)
        if not notes or not notes.part or note is None:
            return "", [Unread("a note that the file lacks", self.pages.current)]
        name = notes.name(reference, self.pages.section, self.pages.current)
        blocks = list(self._aside(notes.part, notes.counters, self.pages.current).blocks(note))
        text = note_text(name, blocks)
        notes.given[key] = text if len(text) <= _MAX_REPEATED_CHARACTERS else f"see {name}"
        return text, list(besides_text(blocks))

    def _anchored(self, element: Element, page: int) -> Iterator[Block]:
        for content in contents(element, self.part, page):
            if isinstance(content, Embedded | Unread):
                yield content
            elif isinstance(content, str):
                form = self.styles.of_paragraph(None)
                yield Paragraph(form, content, [page])
            else:
                yield from self._aside(self.part, self.counters, page).blocks(content)

    def _aside(self, part: Part, counters: Counters, page: int) -> "Story":
        """A note or a text box is on the page that it belongs to, and its breaks turn none."""
        pages, fields = Pages(fixed_at=page), Fields(self.fields.is_running)
        return replace(self, part=part, counters=counters, pages=pages, fields=fields)


def finished(paragraph: Paragraph, notes: list[str]) -> Iterator[Block]:
    """With its notes in place and its tick boxes in words. A title's notes come after it."""
    label, text, after = paragraph.label, paragraph.text, []
    if notes and (paragraph.format.kind == "heading" or paragraph.is_bold):
        text, after = text.replace(NOTE, ""), [f"[{note}]" for note in notes if note]
    elif notes:
        text = with_notes(text, notes)
    if label and label.shown in (*EMPTY, *TICKED):
        text, paragraph.label = f"{label.shown} {text}", label._replace(shown="")
    unbroken = text.replace(NEW_PAGE, "")
    worded = unbroken if paragraph.format.kind == "code" else in_words(unbroken)
    paragraph.has_boxes = worded != unbroken
    paragraph.text = worded if paragraph.has_boxes else text
    if paragraph.pages:
        yield paragraph
    for note in after:
        form = paragraph.format._replace(kind="paragraph", is_outlined=False)
        yield Paragraph(form, note, paragraph.pages[-1:])
    if label and label.unknown_format and paragraph.pages:
        what = f"numbers in the format {label.unknown_format[:40]}, for which digits are given"
        yield Unread(what, paragraph.pages[0])
