"""Reading a file's bytes as the format that they are, or saying which one that is."""

import io
import re

import filetype

from zoomqa.core.errors import EmptyDocumentError, ZoomQAError, first_line
from zoomqa.core.files import decode
from zoomqa.documents.document import Document
from zoomqa.documents.formats import (
    COMPOUND_FILE,
    PLAIN_TEXT,
    Format,
    format_with,
    structure_of_text,
    suffix_of,
)

_WORD, _EXCEL, _SLIDES = "save it as .docx", "save it as .xlsx", "save it as .pptx"
_ANY = "save it as PDF, Word or text"
# Some of these are text inside, which would be read as if the markup were the document.
_UNREAD = {
    "doc": ("an old Word file", _WORD),
    "fodt": ("a flat OpenDocument text", _WORD),
    "pages": ("a Pages file", _WORD),
    "xlsb": ("a binary Excel file", _EXCEL),
    "fods": ("a flat OpenDocument spreadsheet", _EXCEL),
    "numbers": ("a Numbers file", _EXCEL),
    "ppt": ("an old PowerPoint file", _SLIDES),
    "fodp": ("a flat OpenDocument presentation", _SLIDES),
    "ps": ("a PostScript file", _ANY),
    "mht": ("a web archive", "save it as HTML"),
    "mhtml": ("a web archive", "save it as HTML"),
    "mbox": ("a mailbox", "save its messages as .eml"),
    "pst": ("an Outlook mailbox", "save its messages as .msg"),
    "heic": ("a HEIC picture", "save it as JPEG"),
    "svg": ("an SVG picture", _ANY),
    "office xml": ("an Office 2003 XML file", "save it as .docx or .xlsx"),
    "encrypted": ("an Office file that needs a password", "save a plain copy"),
}
_SIGNED_TEXT = ("rtf", "ps", "pdf")  # Other signatures, such as "BM", can begin a sentence.
_CONTAINERS = ("zip", "ole")  # The reader of the format that the name gives can tell more.
_BY_STREAM = {
    "__properties_version1.0": "msg",
    "WordDocument": "doc",
    "PowerPoint Document": "ppt",
    "Workbook": "xls",
    "Book": "xls",
    "EncryptedPackage": "encrypted",
}
# Programs "export to Excel" or "to Word" by giving such a name to text that Office opens.
_EXPORTS = ("doc", "docx", "rtf", "xls", "xlsx")
_EXPORTED = {
    "mht": re.compile(r"\A(?:[\w-]+:.*\n)*mime-version:", re.IGNORECASE),
    "html": re.compile(r"\A\s*(?=<).*?<(?:html|body|meta|style|div|p|table)\b", re.I | re.S),
}
_OFFICE_XML = re.compile(r"<(?:\w+:)?(?:Workbook|wordDocument)\s")
_SNIFFED_BYTES = 8192
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def read_file_bytes(data: bytes, name: str) -> Document:
    suffix = true_suffix(data, name)
    try:
        document = _read_as(_format(suffix), data, name)
    except (ZoomQAError, ImportError):
        raise
    except Exception as error:  # A damaged file raises almost anything inside a library.
        cause = first_line(error)[:200]
        raise ZoomQAError(f"{name}: not a readable .{suffix or 'txt'} file ({cause})") from error
    if not document.text.strip():
        raise EmptyDocumentError(f"{name}: the document is empty")
    return document


def true_suffix(data: bytes, name: str) -> str:
    """The one that the file should have; "" if nothing tells. A kind that isn't read is refused."""
    named = suffix_of(name)
    found = _sniffed(data) or (_exported(data, named) if named in _EXPORTS else None)
    if found in _CONTAINERS and (named in _UNREAD or not _format(named).is_text):
        found = None
    if (named, found) == ("xlsb", "xlsx"):  # They differ only inside the archive.
        found = None
    suffix = found or named
    if format_with(suffix):
        return suffix
    if found or named in _UNREAD:
        what, advice = _UNREAD.get(suffix, (f"a binary file of the type {suffix.upper()}", _ANY))
        raise ZoomQAError(f"{name}: {what}, which ZoomQA doesn't read; {advice}")
    return ""


def _read_as(kind: Format, data: bytes, name: str) -> Document:
    if not kind.is_text:
        return kind.load().read(data, name)
    text = decode(data, name)
    return Document(name, text, structure=structure_of_text(text, name))


def _format(suffix: str) -> Format:
    return format_with(suffix) or PLAIN_TEXT


def _sniffed(data: bytes) -> str | None:
    head = data[:_SNIFFED_BYTES]
    if not head or head.startswith(_UTF_16_MARKS):
        return None
    if head.startswith(COMPOUND_FILE):
        return _compound_kind(data)
    kind = filetype.guess_extension(head)
    kind = "png" if kind == "apng" else kind
    return kind if kind in _SIGNED_TEXT or b"\0" in head or not head[:4].isascii() else None


def _compound_kind(data: bytes) -> str:
    """Their first bytes are alike, and a message may hold a workbook's."""
    from olefile import OleFileIO

    try:
        file = OleFileIO(io.BytesIO(data))
    except Exception:  # As for any damaged file.
        return "ole"
    return next((kind for stream, kind in _BY_STREAM.items() if file.exists(stream)), "ole")


def _exported(data: bytes, named: str) -> str | None:
    encoding = "utf-16" if data.startswith(_UTF_16_MARKS) else "utf-8-sig"
    head = data[:_SNIFFED_BYTES].decode(encoding, errors="replace")
    if "\0" in head:
        return None
    if _OFFICE_XML.search(head):
        return "office xml"
    otherwise = "csv" if named == "xls" else None
    return next((kind for kind, start in _EXPORTED.items() if start.match(head)), otherwise)
