"""Reads a story, which in Word is any flow of text: the body, a note, a header, a text box."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from zoomqa.documents.formats.flow.blocks import Block, Embedded, Paragraph, ParagraphFormat, Unread
from zoomqa.documents.formats.flow.paragraphs import finished, note_text
from zoomqa.documents.formats.flow.tables import embedded_and_unread
from zoomqa.documents.formats.office.elements import OFF, Element
from zoomqa.documents.formats.office.package import Part
from zoomqa.documents.formats.word.fields import Fields
from zoomqa.documents.formats.word.markup import M, W, child, integer, value
from zoomqa.documents.formats.word.numbering import Counters, Lists, format_of, in_format
from zoomqa.documents.formats.word.objects import contents
from zoomqa.documents.formats.word.pages import Pages
from zoomqa.documents.formats.word.runs import Runs
from zoomqa.documents.formats.word.styles import Styles
from zoomqa.documents.formats.word.tables import read_table
from zoomqa.documents.formats.writer import Marks, Writer

_MAX_REPEATED_CHARACTERS = 300  # Of a note that is referred to again.


class Notes:
    """Those of one `kind`, which is "footnote" or "endnote"."""

    def __init__(self, kind: str, document: Part, lists: Lists) -> None:
        self.part = document.related(f"{kind}s")
        self.counters = Counters(lists)
        notes = [] if self.part is None else self.part.root
        self._unread = {note.get(f"{W}id"): note for note in notes}
        self._kind, self._count = kind, 0
        self._counted_in: object = None
        self.given: dict[str | None, str] = {}

    def take(self, reference: Element) -> Element | None:
        return self._unread.pop(reference.get(f"{W}id"), None)

    def name(self, reference: Element, section: Element | None, page: int) -> str:
        """Such as "footnote 3". Call it for each reference, in order."""
        if reference.get(f"{W}customMarkFollows", "0") not in OFF:
            return self._kind
        settings = child(section, f"{self._kind}Pr")
        scope = {"eachSect": section, "eachPage": page}.get(value(settings, "numRestart"))
        self._count = 1 if scope is not None and scope != self._counted_in else self._count + 1
        self._counted_in = scope
        number = integer(value(settings, "numStart"), 1) + self._count - 1
        form = format_of(settings, "decimal" if self._kind == "footnote" else "lowerRoman")
        return f"{self._kind} {in_format(number, form) or number}"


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
        return text, list(embedded_and_unread(blocks))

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
