"""A paragraph's text, from its runs."""

import re
from collections.abc import Iterable
from itertools import groupby

from zoomqa.documents.formats.equations import linear
from zoomqa.documents.formats.flow.blocks import NEW_PAGE, NOTE, Paragraph, ParagraphFormat
from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.symbols import UNKNOWN_SYMBOL, in_unicode
from zoomqa.documents.formats.word.fields import Fields
from zoomqa.documents.formats.word.markup import M, R, W, child
from zoomqa.documents.formats.word.objects import height_in_lines
from zoomqa.documents.formats.word.pages import Pages
from zoomqa.documents.formats.word.styles import RunFormat, Styles
from zoomqa.documents.formats.writer import joined_runs

_CHARACTERS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_NOTES = (f"{W}footnoteReference", f"{W}endnoteReference")
_OBJECTS = (f"{W}drawing", f"{W}pict", f"{W}object", f"{W}contentPart", f"{W}subDoc")
_EQUATIONS = (f"{M}oMath", f"{M}oMathPara")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
_CODE = re.compile("[0-9a-fA-F]{2,4}")


class Runs:
    """Reads one paragraph. What it refers to or anchors is gathered, to be read after it."""

    def __init__(self, form: ParagraphFormat, styles: Styles, fields: Fields, pages: Pages) -> None:
        self.references: list[Element] = []
        self.objects: list[tuple[Element, int]] = []  # Each with its page.
        self.unread: list[str] = []
        self._styles, self._fields, self._pages = styles, fields, pages
        self._paragraph = Paragraph(form)
        self._pieces: list[tuple[str, bool]] = []  # Each with whether it is raised.

    def read(self, elements: Iterable[Element]) -> Paragraph:
        self._read(elements, self._styles.of_run(None, self._paragraph.format), is_link=False)
        self._paragraph.text = joined_runs(self._pieces)
        return self._paragraph

    def _read(self, elements: Iterable[Element], run: RunFormat, is_link: bool) -> None:
        for element in elements:
            tag = element.tag
            if tag == f"{W}r":
                own = self._styles.of_run(child(element, "rPr"), self._paragraph.format)
                self._read(element, own, is_link)
            elif tag == f"{W}t":
                self._add(_in_font(element.text or "", run), run, is_link)
            elif tag in (f"{W}rPr", f"{W}pPr"):
                continue
            elif tag == f"{W}hyperlink":
                self._read(
                    element, run, f"{W}anchor" in element.attrib and not element.get(f"{R}id")
                )
            elif tag == f"{W}fldSimple":
                self._fields.begin(element)
                self._fields.add_code(element.get(f"{W}instr", ""))
                self._fields.separate()
                self._read(element, run, is_link)
                self._end_field(run)
            else:
                self._read_other(element, run, is_link)

    def _read_other(self, element: Element, run: RunFormat, is_link: bool) -> None:
        tag = element.tag
        if tag == f"{W}lastRenderedPageBreak":
            self._pages.saved_break()
        elif tag == f"{W}instrText":
            self._fields.add_code(element.text or "")
        elif tag == f"{W}fldChar":
            self._mark_field(element, run)
        elif tag in _CHARACTERS:
            self._add(_CHARACTERS[tag], run)
        elif tag == f"{W}br":
            if element.get(f"{W}type") == "page" and run.is_seen:
                self._pages.typed_break()
            self._add("\n", run)
        elif tag == f"{W}sym" and _CODE.fullmatch(code := element.get(f"{W}char", "")):
            self._add(in_unicode(chr(max(int(code, 16), ord(" "))), element.get(f"{W}font")), run)
        elif tag in _EQUATIONS:
            self._add_equation(element, run)
        elif tag in _NOTES:
            if self._add(NOTE, run._replace(is_raised=False)):
                self.references.append(element)
        elif tag == f"{W}commentReference":
            self.unread.append("a comment")
        elif tag in _OBJECTS:
            if run.is_seen and self._fields.shows("an object"):
                height = height_in_lines(element)
                self._pages.add_lines(height, is_seen=height > 0)
                self.objects.append((element, self._pages.current))
        else:
            self._read(element, run, is_link)

    def _mark_field(self, mark: Element, run: RunFormat) -> None:
        match mark.get(f"{W}fldCharType"):
            case "begin":
                self._fields.begin(mark)
            case "separate":
                self._fields.separate()
            case "end":
                self._end_field(run)

    def _end_field(self, run: RunFormat) -> None:
        text, unread = self._fields.end()
        self._add(text, run)
        if unread and run.is_seen:
            self.unread.append(unread)

    def _add_equation(self, equation: Element, run: RunFormat) -> None:
        if equation.find(f".//{W}lastRenderedPageBreak") is not None:
            self._pages.saved_break()
        for part in equation.iter(f"{M}r"):
            if not self._styles.of_run(child(part, "rPr"), self._paragraph.format).is_seen:
                part.clear()
        text = linear(equation)
        self._add(f" {text} " if equation.tag == f"{M}oMathPara" else text, run)

    def _add(self, text: str, run: RunFormat, is_link: bool = False) -> bool:
        """Returns whether it is seen."""
        if not (text and run.is_seen and self._fields.shows(text)):
            return False
        if run.is_raised and self._fields.in_note_reference:  # Or it would read as a power.
            text, run = f" [see note {text}]", run._replace(is_raised=False)
        paragraph, page = self._paragraph, self._pages.current
        if not text.isspace() and paragraph.pages[-1:] != [page]:
            if paragraph.pages:
                self._pieces.append((NEW_PAGE, False))
            paragraph.pages.append(page)
        self._pages.add_text(text)
        self._pieces.append((text, run.is_raised))
        if not paragraph.has_letters and any(map(str.isalnum, text)):
            paragraph.is_bold = run.is_bold
        if any(map(str.isalpha, text)):
            paragraph.has_letters = True
            paragraph.is_bold &= run.is_bold
            paragraph.navigates &= is_link or self._fields.in_listing
        if not text.isascii() and _PRIVATE_USE.search(text):
            self.unread.append(UNKNOWN_SYMBOL)
        return True


def _in_font(text: str, run: RunFormat) -> str:
    """A run has one font for ASCII, and another for the rest."""
    if run.ascii_font == run.other_font or text.isascii():
        return in_unicode(text, run.ascii_font)
    return "".join(
        in_unicode("".join(letters), run.ascii_font if is_ascii else run.other_font)
        for is_ascii, letters in groupby(text, str.isascii)
    )
