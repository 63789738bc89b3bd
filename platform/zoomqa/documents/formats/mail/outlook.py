"""Outlook's messages (.msg)."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from email.parser import HeaderParser
from email.utils import format_datetime

import compressed_rtf

from zoomqa.documents.formats.mail.encapsulated import html_within
from zoomqa.documents.formats.mail.message import Attachment, Body, Message
from zoomqa.documents.formats.mail.storage import Id, Storage

_RECIPIENT_TYPES = {1: "To", 2: "Cc", 3: "Bcc"}


def parse(data: bytes, name: str) -> Message:
    return _message(Storage.of_file(data, name))


def _message(storage: Storage) -> Message:
    body = _body(storage)
    attachments = [_attachment(each, body.text) for each in storage.within("__ATTACH_")]
    return Message(storage.text(Id.SUBJECT), _headers(storage), [body], attachments)


def _headers(storage: Storage) -> dict[str, str]:
    recipients = defaultdict(list)
    for each in storage.within("__RECIP_"):
        kind = _RECIPIENT_TYPES.get(each.numbers.get(Id.RECIPIENT_TYPE, 1) & 3, "To")
        recipients[kind].append(_person(each, Id.DISPLAY_NAME, Id.SMTP_ADDRESS, Id.ADDRESS))
    # Only this has the sender's time zone, and only received mail has it.
    date = HeaderParser().parsestr(storage.text(Id.INTERNET_HEADERS)).get("Date")
    is_meeting = storage.text(Id.MESSAGE_CLASS).startswith(("IPM.Schedule", "IPM.Appointment"))
    return {
        "From": _person(storage, Id.AUTHOR_NAME, Id.AUTHOR_SMTP_ADDRESS, Id.AUTHOR_ADDRESS)
        or _person(storage, Id.SENDER_NAME, Id.SENDER_SMTP_ADDRESS, Id.SENDER_ADDRESS),
        "To": ", ".join(recipients["To"]) or storage.text(Id.DISPLAY_TO),
        "Cc": ", ".join(recipients["Cc"]) or storage.text(Id.DISPLAY_CC),
        "Bcc": ", ".join(recipients["Bcc"]),
        "Date": date or _time(storage, Id.SENT_TIME) or _time(storage, Id.DELIVERY_TIME),
        "Start": _time(storage, Id.START_TIME) if is_meeting else "",
        "End": _time(storage, Id.END_TIME) if is_meeting else "",
    }


def _person(storage: Storage, name_key: Id, *address_keys: Id) -> str:
    name, address = storage.text(name_key), storage.text(*address_keys)
    if "@" not in address:  # Exchange's own kind of address, which Outlook doesn't show.
        return name
    return f"{name} <{address}>" if name and name != address else address


def _time(storage: Storage, key: Id) -> str:
    if not (ticks := storage.numbers.get(key)):
        return ""
    time = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10)
    return format_datetime(time, usegmt=True)


def _body(storage: Storage) -> Body:
    code_page = storage.numbers.get(Id.BODY_CODE_PAGE, 0)
    if html := storage.decoded(storage.binary(Id.HTML), code_page) or storage.text(Id.HTML):
        return Body("html", html)
    packed = storage.binary(Id.RTF)
    rtf = compressed_rtf.decompress(packed).decode("latin-1").rstrip("\0") if packed else ""
    if html := html_within(rtf):
        return Body("html", html)
    plain = storage.text(Id.BODY)
    is_plain = not rtf or (plain and "\\fromtext" in rtf[:200])
    return Body("plain", plain.replace("\r\n", "\n")) if is_plain else Body("rtf", rtf)


def _attachment(storage: Storage, body: str) -> Attachment:
    name = storage.text(Id.FILE_NAME, Id.SHORT_FILE_NAME, Id.DISPLAY_NAME)
    inner = storage.embedded()
    if inner and inner.text(Id.MESSAGE_CLASS, Id.SUBJECT):
        return Attachment(name, _message(inner))
    content_id = storage.text(Id.CONTENT_ID)
    is_inline = storage.numbers.get(Id.IS_HIDDEN) or (content_id and f"cid:{content_id}" in body)
    content = storage.binary(Id.ATTACHED_DATA) or None
    return Attachment(name, content, storage.text(Id.MEDIA_TYPE), is_inline=bool(is_inline))
