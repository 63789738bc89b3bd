"""Reading a file's bytes as the format that they are, or saying which one that is."""

from pathlib import PurePath

import filetype

from zoomqa.core.errors import EmptyDocumentError, ZoomQAError, first_line
from zoomqa.documents.document import Document
from zoomqa.documents.formats import FORMATS, PLAIN_TEXT, Format, format_of, read_as

_WORD, _EXCEL, _SLIDES = "save it as .docx", "save it as .xlsx", "save it as .pptx"
_ANY = "save it as PDF, Word or text"
# Some of these are text inside, which would be read as if the markup were the document.
_UNREAD = {
    "doc": ("an old Word file", _WORD),
    "rtf": ("a Rich Text (RTF) file", _WORD),
    "odt": ("an OpenDocument text", _WORD),
    "fodt": ("an OpenDocument text", _WORD),
    "pages": ("a Pages file", _WORD),
    "xls": ("an old Excel file", _EXCEL),
    "xlsb": ("a binary Excel file", _EXCEL),
    "ods": ("an OpenDocument spreadsheet", _EXCEL),
    "fods": ("an OpenDocument spreadsheet", _EXCEL),
    "ppt": ("an old PowerPoint file", _SLIDES),
    "odp": ("an OpenDocument presentation", _SLIDES),
    "fodp": ("an OpenDocument presentation", _SLIDES),
    "epub": ("an EPUB book", _ANY),
    "ps": ("a PostScript file", _ANY),
    "mht": ("a web archive", "save it as HTML"),
    "mhtml": ("a web archive", "save it as HTML"),
    "msg": ("an Outlook message", _ANY),
    "svg": ("an SVG picture", _ANY),
}
_SIGNED_TEXT = ("rtf", "ps", "pdf")  # Other signatures, such as "BM", can begin a sentence.
_SNIFFED_BYTES = 8192
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def read_file_bytes(data: bytes, name: str) -> Document:
    kind = _format(data, name)
    try:
        document = read_as(kind, data, name)
    except (ZoomQAError, ImportError):
        raise
    except Exception as error:  # A damaged file raises almost anything inside a library.
        cause = first_line(error)[:200]
        raise ZoomQAError(f"{name}: not a readable .{kind.suffixes[0]} file ({cause})") from error
    if not document.text.strip():
        raise EmptyDocumentError(f"{name}: the document is empty")
    return document


def _format(data: bytes, name: str) -> Format:
    named, sniffed = format_of(name), _sniffed(data)
    suffix = PurePath(name).suffix.lower().removeprefix(".")
    if sniffed:
        if kind := next((each for each in FORMATS if sniffed in each.suffixes), None):
            return named if named and named.module == kind.module else kind
        if not (sniffed == "zip" and named and not named.is_text):  # Its own reader can tell.
            raise _unread(name, suffix if suffix in _UNREAD else sniffed)
    if suffix in _UNREAD:
        raise _unread(name, suffix)
    return named or PLAIN_TEXT


def _sniffed(data: bytes) -> str | None:
    head = data[:_SNIFFED_BYTES]
    if not head or head.startswith(_UTF_16_MARKS):
        return None
    kind = filetype.guess_extension(head)
    return kind if kind in _SIGNED_TEXT or b"\0" in head or not head[:4].isascii() else None


def _unread(name: str, suffix: str) -> ZoomQAError:
    what, advice = _UNREAD.get(suffix, (f"a binary file of the type {suffix.upper()}", _ANY))
    return ZoomQAError(f"{name}: {what}, which ZoomQA doesn't read; {advice}")
