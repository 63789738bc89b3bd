"""Internet mail (.eml), through the standard library."""

import email
import email.message
import re
from collections.abc import Iterator
from email import errors
from email.header import decode_header
from email.policy import Compat32
from email.utils import collapse_rfc2231_value
from itertools import groupby

from zoomqa.documents.formats.charsets import decoded, mail_codec_of
from zoomqa.documents.formats.mail.message import SHOWN_HEADERS, Attachment, Body, Message

_Part = email.message.Message

_ENCODED_WORD = r"=\?[^?\s]+\?[bq]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*", re.IGNORECASE)
_CONTENT_ID = re.compile(r"cid:([^\s\"'<>)]+)", re.IGNORECASE)
_BODY_TYPES = ("text/plain", "text/html")
_REPORT_TYPES = ("message/delivery-status", "message/disposition-notification")
_UNSHOWN_TYPES = re.compile(r"application/(?:x-)?(?:\w+-signature|applefile|pgp-encrypted)")
_DAMAGE = (
    errors.CloseBoundaryNotFoundDefect,
    errors.MultipartInvariantViolationDefect,
    errors.InvalidBase64LengthDefect,
)


class _RawHeaders(Compat32):
    """The newer policy would decode them itself, taking iso-8859-1 and gb2312 at their word."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        raw = re.sub(r"\r?\n", "", value).encode(errors="surrogateescape")
        try:
            return raw.decode()
        except UnicodeDecodeError:  # Only UTF-8 is allowed, but older programs sent their own.
            return raw.decode("cp1252", "replace")


def parse(data: bytes, name: str) -> Message:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16").encode()
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    return _message(email.message_from_bytes(data, policy=_RawHeaders()), name)


def header_text(value: str, name: str) -> str:
    def text_of(words: re.Match[str]) -> str:
        try:
            pieces = decode_header(words[0])
        except errors.HeaderParseError:
            return words[0]
        return "".join(
            decoded(piece, mail_codec_of((label or "").partition("*")[0]), name)
            for piece, label in pieces
        )

    return " ".join(_ENCODED_WORDS.sub(text_of, value).split())


def _message(top: _Part, name: str) -> Message:
    headers = {key: header_text(", ".join(top.get_all(key, [])), name) for key in SHOWN_HEADERS}
    message = Message(header_text(top.get("Subject", ""), name), headers)
    others = []
    for part in _shown_parts(top):
        if _is_body(part):
            message.bodies.append(_body(part, name))
        else:
            others.append(part)
    used = {found for body in message.bodies for found in _CONTENT_ID.findall(body.text)}
    for part in others:
        if (
            part.get_content_type() == "multipart/encrypted"
            or "pkcs7-mime" in part.get_content_type()
        ):
            message.faults.append("its content is encrypted or sealed, and is not read")
        elif not _UNSHOWN_TYPES.fullmatch(part.get_content_type()):
            message.attachments.append(_attachment(part, used, name))
    if any(isinstance(defect, _DAMAGE) for part in top.walk() for defect in part.defects):
        message.faults.append("it is cut short or damaged, so a part may be missing")
    return message


def _shown_parts(part: _Part) -> Iterator[_Part]:
    is_open = part.get_content_maintype() == "multipart" and part.is_multipart()
    if not is_open or part.get_content_subtype() == "encrypted":
        yield part
    elif part.get_content_subtype() != "alternative":
        for child in _children(part):
            yield from _shown_parts(child)
    else:  # The last is the richest. An invitation is an alternative too, and says more.
        choices = [list(_shown_parts(child)) for child in _children(part)]
        readable = [parts for parts in choices if any(map(_has_text, parts))]
        for parts in choices:
            is_chosen = bool(readable) and parts is readable[-1]
            yield from (each for each in parts if is_chosen or not _is_body(each))


def _children(part: _Part) -> list[_Part]:
    return [child for child in part.get_payload() if isinstance(child, _Part)]


def _is_body(part: _Part) -> bool:
    kind = part.get_content_type()
    is_unsplit = kind.startswith("multipart/") and not part.is_multipart()  # It has no boundary.
    is_file = part.get_content_disposition() == "attachment" or part.get_filename()
    return is_unsplit or kind in _REPORT_TYPES or (kind in _BODY_TYPES and not is_file)


def _has_text(part: _Part) -> bool:
    return _is_body(part) and bool(_content(part).strip())


def _content(part: _Part) -> bytes:
    if part.is_multipart():  # A report of delivery, which is parsed as blocks of headers.
        return b"\n".join(child.as_bytes() for child in _children(part))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _body(part: _Part, name: str) -> Body:
    text = decoded(_content(part), mail_codec_of(part.get_content_charset("")), name)
    if part.get_content_type() == "text/html":
        return Body("html", text)
    if _parameter(part, "format") == "flowed":
        text = _unflowed(text, deletes_space=_parameter(part, "delsp") == "yes")
    return Body("plain", text)


def _parameter(part: _Part, name: str) -> str:
    return collapse_rfc2231_value(part.get_param(name, "")).lower()


def _unflowed(text: str, deletes_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if both are quoted alike."""
    pieces = []
    for depth, lines in groupby(text.split("\n"), lambda line: len(line) - len(line.lstrip(">"))):
        goes_on = False
        for quoted in lines:
            line = quoted[depth:].removeprefix(" ")
            if not goes_on:
                pieces.append("\n" + ">" * depth + " " * bool(depth))
            goes_on = line.endswith(" ") and line != "-- "
            pieces.append(line[:-1] if goes_on and deletes_space else line)
    return "".join(pieces)


def _attachment(part: _Part, used: set[str], name: str) -> Attachment:
    kind, file_name = part.get_content_type(), header_text(part.get_filename(""), name)
    if kind in ("message/rfc822", "message/global") and part.is_multipart():
        (inner,) = _children(part)
        if part.get("Content-Transfer-Encoding", "").lower() != "base64":
            return Attachment(file_name, _message(inner, name))
        inner["Content-Transfer-Encoding"] = "base64"  # The standard forbids it, but it is sent.
        return Attachment(file_name, _content(inner), kind)
    content_id = part.get("Content-ID", "").strip("<> ")
    is_placed = content_id in used or (
        content_id and part.get_content_disposition() != "attachment"
    )
    is_inline = kind.startswith("image/") and bool(is_placed)
    content = None if kind == "message/external-body" else _content(part)
    return Attachment(file_name, content, kind, part.get_content_charset(""), is_inline)
