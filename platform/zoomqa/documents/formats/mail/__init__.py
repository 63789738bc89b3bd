"""E-mail: a message's headers, its body, and each attachment as its own format reads it."""

import logging
import mimetypes
import re
from dataclasses import replace
from itertools import groupby

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.documents.document import Document
from zoomqa.documents.formats import COMPOUND_FILE, PLAIN_TEXT, format_with, structure_of_text
from zoomqa.documents.formats.charsets import decoded, mail_codec_of
from zoomqa.documents.formats.html import add_html
from zoomqa.documents.formats.mail import mime, outlook
from zoomqa.documents.formats.mail.message import Attachment, Body, Message
from zoomqa.documents.formats.mail.pieces import Headings, Pieces
from zoomqa.documents.formats.recognition import read_file_bytes, true_suffix
from zoomqa.documents.formats.writer import Writer
from zoomqa.documents.reading.outline import MAX_HEADING_CHARACTERS

logger = logging.getLogger(__name__)

MAX_NESTING = 10
MAX_ATTACHMENTS = 200
MAX_ATTACHED_BYTES = 200 << 20

_MAX_NAME_CHARACTERS = 120
_NOT_IN_NAME = re.compile(r"[\s/\\\x00-\x1f\x7f]+")
_MESSAGE_TYPES = ("message/rfc822", "multipart/signed")  # Outlook attaches a signed one whole.
_OTHER_TEXT = ("csv", "tsv", "html", "htm")  # Besides the formats that are marked as text.
_QUOTE = re.compile(r"(?:> ?)*")


def read(data: bytes, name: str) -> Document:
    message, reader = _parse(data, name), _Reader(name)
    reader.add(message, name, ())
    return reader.pieces.document(title=message.subject)


def _parse(data: bytes, name: str) -> Message:
    return (outlook if data.startswith(COMPOUND_FILE) else mime).parse(data, name)


class _Reader:
    """Its limits hold for a message together with all those inside it."""

    def __init__(self, name: str) -> None:
        self.pieces = Pieces(name)
        self._attachments = self._bytes = 0

    def add(self, message: Message, place: str, above: Headings, depth: int = 0) -> None:
        for fault in message.faults:
            logger.warning("%s: %s", place, fault)
        named = [(_name_of(each, n), each) for n, each in enumerate(message.attachments, start=1)]
        if pictures := [name for name, each in named if each.is_inline]:
            logger.warning("%s: pictures in its body are not read (%s)", place, ", ".join(pictures))
        named = [(name, each) for name, each in named if not each.is_inline]
        headers = message.headers | {"Attachments": ", ".join(name for name, _ in named)}
        if len(message.subject) > MAX_HEADING_CHARACTERS:
            headers = {"Subject": message.subject} | headers
        elif message.subject:
            above = self.pieces.add_heading(f"Subject: {message.subject}", place, above)
        writer = Writer(place)
        for key, value in headers.items():
            writer.add("paragraph", value and f"{key}: {' '.join(value.split())}", [(0, "")])
        self.pieces.add(writer.document(), above)
        self._add_bodies(message.bodies, place, above)
        for name, attachment in named:
            self._attach(attachment, name, f"{place}, attachment {name}", above, depth)

    def _add_bodies(self, bodies: list[Body], place: str, above: Headings) -> None:
        """A body has no lines that a person could count, so its paragraphs are."""
        count = 0
        for body in bodies:
            document = _body_document(body, place)
            assert document.structure
            blocks = enumerate(document.structure.blocks, start=count + 1)
            landmarks = tuple((block.start, f"{place}, paragraph {n}") for n, block in blocks)
            self.pieces.add(replace(document, landmarks=landmarks), above)
            count += len(landmarks)

    def _attach(
        self, attachment: Attachment, name: str, place: str, above: Headings, depth: int
    ) -> None:
        try:
            content = self._content(attachment, place, depth)
        except ZoomQAError as error:
            logger.warning("skipped %s", error)
            return
        above = self.pieces.add_heading(f"Attachment: {name}", place, above)
        if isinstance(content, Message):
            self.add(content, place, above, depth + 1)
        else:
            self.pieces.add(content, above)

    def _content(self, attachment: Attachment, place: str, depth: int) -> Message | Document:
        content = attachment.content
        self._attachments += 1
        self._bytes += len(content) if isinstance(content, bytes) else 0
        if depth >= MAX_NESTING:
            raise ZoomQAError(f"{place}: over the limit of {MAX_NESTING} levels of attachments")
        if self._attachments > MAX_ATTACHMENTS or self._bytes > MAX_ATTACHED_BYTES:
            raise ZoomQAError(
                f"{place}: over the limit of {MAX_ATTACHMENTS} attachments, or "
                f"{MAX_ATTACHED_BYTES >> 20} MiB of them"
            )
        if content is None:
            raise ZoomQAError(f"{place}: a link or an embedded object, and not a file")
        return content if isinstance(content, Message) else _read(attachment, content, place)


def _read(attachment: Attachment, data: bytes, place: str) -> Message | Document:
    suffix = "eml" if attachment.media_type in _MESSAGE_TYPES else true_suffix(data, place)
    if suffix in ("eml", "msg"):
        try:
            return _parse(data, place)
        except ZoomQAError:
            raise
        except Exception as error:  # As for any damaged file.
            raise ZoomQAError(f"{place}: not a readable message ({first_line(error)})") from error
    if not suffix and attachment.media_type != "text/plain":
        raise ZoomQAError(f"{place}: not a kind of file that ZoomQA reads")
    is_text = (format_with(suffix) or PLAIN_TEXT).is_text or suffix in _OTHER_TEXT
    if is_text and (codec := mail_codec_of(attachment.charset)):
        data = decoded(data, codec, place).encode("utf-8-sig")  # A BOM overrules a page's label.
    return read_file_bytes(data, place)


def _name_of(attachment: Attachment, number: int) -> str:
    name = _NOT_IN_NAME.sub(" ", attachment.name).strip()[-_MAX_NAME_CHARACTERS:]
    if isinstance(attachment.content, Message):
        return name or f"message {number}"
    if "." in name or attachment.media_type == "application/octet-stream":
        return name or str(number)
    return (name or str(number)) + (mimetypes.guess_extension(attachment.media_type) or "")


def _body_document(body: Body, place: str) -> Document:
    if body.form == "rtf":
        from zoomqa.documents.formats.rtf import read

        return read(body.text.encode("latin-1"), place)
    if body.form == "html":
        writer = Writer(place)
        add_html(body.text, writer)
        return writer.document()
    text = _with_quotes_apart(body.text)
    return Document(place, text, structure=structure_of_text(text))


def _with_quotes_apart(text: str) -> str:
    """Each quoted paragraph keeps one mark, so that its sentences are whole."""
    runs = []
    for depth, lines in groupby(text.split("\n"), _quote_depth):
        run = "\n".join(_QUOTE.sub("", line, count=1) for line in lines).strip("\n")
        marks = ">" * depth + " "
        runs += [marks + each for each in run.split("\n\n") if each.strip()] if depth else [run]
    return "\n\n".join(filter(str.strip, runs)).rstrip()


def _quote_depth(line: str) -> int:
    found = _QUOTE.match(line)
    return found[0].count(">") if found else 0
