"""A paragraph's text, from its spans and its fields."""

import re
from collections.abc import Iterator

from zoomqa.documents.formats.flow.blocks import NOTE, PAGE_NUMBER
from zoomqa.documents.formats.office.elements import Element, attributes_of, tag_of
from zoomqa.documents.formats.opendocument.file import File, is_drawn
from zoomqa.documents.formats.opendocument.styles import (
    Settings,
    Styles,
    is_bold,
    is_hidden,
    is_seen,
    shown,
)

_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_UNSEEN = ("annotation", "ruby-text", "script", "number", "event-listeners")
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_MAX_SPACES = 40


class Runs:
    """Reads one paragraph. Its notes and what it anchors are gathered, to be read after it."""

    def __init__(self, file: File, styles: Styles, is_running: bool) -> None:
        self.notes: list[Element] = []
        self.shapes: list[Element] = []
        self.is_bold = True
        self._file, self._styles, self._is_running = file, styles, is_running

    def read(self, paragraph: Element, settings: Settings) -> str:
        if any(is_hidden(attributes_of(f)) for f in paragraph.iterfind(".//{*}hidden-paragraph")):
            return ""
        return "".join(self._content(paragraph, settings))

    def _content(self, parent: Element, settings: Settings) -> Iterator[str]:
        yield self._text(parent.text, settings)
        for child in parent:
            yield from self._element(child, settings)
            yield self._text(child.tail, settings)

    def _element(self, element: Element, settings: Settings) -> Iterator[str]:
        tag = tag_of(element)
        if self._file.follows_change(element) or tag in _UNSEEN:
            return
        if tag == "span":
            yield from self._content(element, settings | self._styles.of(element, "text"))
            return
        own = attributes_of(element)
        if self._file.is_deleting or not is_seen(settings):
            if tag in ("a", "meta", "content-control"):  # A deletion may end inside it.
                yield from self._content(element, settings)
        elif is_hidden(own) and tag != "conditional-text":
            return
        elif tag == "s":
            yield " " * min(int(own.get("c", 1)), _MAX_SPACES)
        elif tag in _CHARACTERS:
            yield _CHARACTERS[tag]
        elif tag == "note":
            self.notes.append(element)
            yield NOTE
        elif tag in ("page-number", "page-count") and self._is_running:
            yield PAGE_NUMBER
        elif tag == "hidden-text":
            yield self._text(element.text or own.get("string-value"), settings)
        elif tag == "fieldmark":
            yield _form_field(element)
        elif not is_drawn(element):
            yield from self._content(element, settings)
        elif (text := self._file.in_line(element)) is None:
            self.shapes.append(element)
        else:
            yield text

    def _text(self, text: str | None, settings: Settings) -> str:
        if not text or self._file.is_deleting or not is_seen(settings):
            return ""
        if any(map(str.isalpha, text)):
            self.is_bold &= is_bold(settings)
        return shown(_WHITE_SPACE.sub(" ", text), settings)


def _form_field(mark: Element) -> str:
    """A tick box or a drop-down list that came from Word."""
    pairs = [(own.get("name"), own.get("value", "")) for own in map(attributes_of, mark)]
    if attributes_of(mark).get("type", "").endswith("FORMCHECKBOX"):
        return "☒" if ("Checkbox_Checked", "true") in pairs else "☐"
    entries = [value for name, value in pairs if name == "Dropdown_ListEntry"]
    chosen = int(dict(pairs).get("Dropdown_Selected", 0))
    return "".join(entries[chosen : chosen + 1])
