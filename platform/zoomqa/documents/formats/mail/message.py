"""A message as a mail program shows it, whichever way it was saved."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

SHOWN_HEADERS = ("From", "To", "Cc", "Bcc", "Date")


class Body(NamedTuple):
    form: Literal["plain", "html", "rtf"]
    text: str  # RTF's bytes are held as Latin-1.


class Attachment(NamedTuple):
    name: str
    content: "bytes | Message | None"  # None if it is only a link to a file, or an OLE object.
    media_type: str = ""
    charset: str = ""
    is_inline: bool = False  # A picture within the body, such as a logo.


@dataclass
class Message:
    subject: str
    headers: dict[str, str]
    bodies: list[Body] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # What could not be read, and why.
