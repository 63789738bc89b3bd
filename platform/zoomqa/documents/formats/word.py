"""Word, which Mammoth turns into HTML, with tracked changes accepted."""

import io
import re
import zipfile
from itertools import count

import mammoth

from zoomqa.documents.document import Document
from zoomqa.documents.formats.html import add_html
from zoomqa.documents.formats.office import checked_archive
from zoomqa.documents.formats.writer import Marks, Writer
from zoomqa.text.regions import Span

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name^='toc '] => nav:fresh
p[style-name^='index '] => nav:fresh
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Source Code'] => pre:separator('\\n')
"""
_UNSEEN = re.compile(rb"<w:(?:vanish|dstrike)\b")


class _Paragraphs(Writer):
    """A Word file has no pages or lines until it is laid out, so its paragraphs are counted."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._numbers = count(1)

    def place(self, text: str, marks: Marks) -> Span:
        return super().place(text, [(0, f", paragraph {next(self._numbers)}")])


def read(data: bytes, name: str) -> Document:
    html = mammoth.convert_to_html(
        _with_hidden_text_struck(checked_archive(data, name)),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda image: [],
    ).value
    writer = _Paragraphs(name)
    add_html(html, writer)
    return writer.document()


def _with_hidden_text_struck(file: io.BytesIO) -> io.BytesIO:
    """Mammoth shows hidden text as any other, while it marks what is struck out."""
    copy = io.BytesIO()
    with zipfile.ZipFile(file) as original, zipfile.ZipFile(copy, "w") as changed:
        for part in original.namelist():
            if part.lower().endswith((".xml", ".rels")):
                changed.writestr(part, _UNSEEN.sub(b"<w:strike", original.read(part)))
    return copy
