"""The properties of an Outlook message (MS-OXMSG), in a compound file that olefile opens."""

import io
import struct
from collections.abc import Iterator
from enum import IntEnum

from olefile import OleFileIO
from olefile.olefile import OleDirectoryEntry

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats.charsets import decoded, mail_codec_of


class Id(IntEnum):
    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SENT_TIME = 0x0039
    AUTHOR_NAME = 0x0042
    START_TIME = 0x0060
    END_TIME = 0x0061
    AUTHOR_ADDRESS = 0x0065
    INTERNET_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DISPLAY_CC = 0x0E03
    DISPLAY_TO = 0x0E04
    DELIVERY_TIME = 0x0E06
    BODY = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    DISPLAY_NAME = 0x3001
    ADDRESS = 0x3003
    ATTACHED_DATA = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    MEDIA_TYPE = 0x370E
    CONTENT_ID = 0x3712
    SMTP_ADDRESS = 0x39FE
    BODY_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02
    IS_HIDDEN = 0x7FFE


_UNICODE, _EIGHT_BIT, _BINARY, _OBJECT = "001F", "001E", "0102", "000D"
_PROPERTIES = "__PROPERTIES_VERSION1.0"
_TOP_HEADER, _EMBEDDED_HEADER, _PLAIN_HEADER = 32, 24, 8  # Bytes before a list of properties.
_VALUE_BITS = {0x0003: 32, 0x000B: 8, 0x0040: 64}  # Of an integer, a flag and a time.
_LABELS = {
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
    **dict.fromkeys([50220, 50221, 50222], "iso-2022-jp"),
    **{936: "gbk", 54936: "gbk", 20866: "koi8-r", 21866: "koi8-u", 51932: "euc-jp"},
    **{51949: "euc-kr", 65000: "utf-7", 65001: "utf-8"},
}
_WINDOWS_CODE_PAGES = (874, 932, 936, 949, 950, *range(1250, 1259))
_MAX_READ_TIMES = 2  # Of the file's size. Its streams could all be the same sectors.


class _File:
    def __init__(self, data: bytes, name: str) -> None:
        self.name, self.ole = name, OleFileIO(io.BytesIO(data))
        self._left = _MAX_READ_TIMES * len(data)

    def read(self, path: list[str]) -> bytes:
        self._left -= self.ole.get_size(path)
        if self._left < 0:
            raise ZoomQAError(f"{self.name}: not a readable .msg file (its parts overlap)")
        return self.ole.openstream(path).read()


class Storage:
    """The properties of a message, a recipient or an attachment."""

    def __init__(
        self, file: _File, entry: OleDirectoryEntry, path: list[str], header: int, code_page: int
    ) -> None:
        self._file, self._path = file, path
        self._entries = {kid.name.upper(): kid for kid in entry.kids}
        listed = self._stream(_PROPERTIES)[header:]
        records = struct.iter_unpack("<HH4xQ", listed[: len(listed) // 16 * 16])
        self.numbers = {
            key: value % (1 << _VALUE_BITS[kind])
            for kind, key, value in records
            if kind in _VALUE_BITS
        }
        of_body = self.numbers.get(Id.BODY_CODE_PAGE, 0)
        inferred = of_body if of_body in _WINDOWS_CODE_PAGES else code_page
        self._code_page = self.numbers.get(Id.CODE_PAGE, inferred)

    @classmethod
    def of_file(cls, data: bytes, name: str) -> "Storage":
        file = _File(data, name)
        return cls(file, file.ole.root, [], _TOP_HEADER, 0)

    def binary(self, key: Id, kind: str = _BINARY) -> bytes:
        return self._stream(f"__SUBSTG1.0_{key:04X}{kind}")

    def text(self, *keys: Id) -> str:
        """The first of them that it has."""
        texts = (
            self.binary(key, _UNICODE).decode("utf-16-le", "replace").rstrip("\0")
            or self.decoded(self.binary(key, _EIGHT_BIT), self._code_page)
            for key in keys
        )
        return next(filter(None, texts), "")

    def decoded(self, data: bytes, code_page: int) -> str:
        codec = mail_codec_of(_LABELS.get(code_page, f"cp{code_page}"))
        return decoded(data.rstrip(b"\0"), codec, self._file.name) if data else ""

    def within(self, prefix: str, header: int = _PLAIN_HEADER) -> Iterator["Storage"]:
        for name in sorted(name for name in self._entries if name.startswith(prefix)):
            path = [*self._path, name]
            yield Storage(self._file, self._entries[name], path, header, self._code_page)

    def embedded(self) -> "Storage | None":
        name = f"__SUBSTG1.0_{Id.ATTACHED_DATA:04X}{_OBJECT}"
        return next(self.within(name, _EMBEDDED_HEADER), None)

    def _stream(self, name: str) -> bytes:
        return self._file.read([*self._path, name]) if name in self._entries else b""
