"""RTF's syntax: groups in braces, which hold control words, text and other groups."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from zoomqa.core.errors import ZoomQAError

MAX_TOKENS = 5_000_000
MAX_DEPTH = 100

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?"
    rb"|(?P<text>[^\\{}]+)|(?P<codes>(?:\\'[0-9a-fA-F]{2}){1,1000})"
    rb"|\\(?P<literal>[\\{}])|\\(?P<symbol>.)|(?P<brace>[{}])",
    re.DOTALL,
)
_UNPRINTED = bytes(code for code in range(32) if code != ord("\t"))  # Line ends mean nothing.


class Word(NamedTuple):
    name: str
    number: int = 1  # A switch such as \b is turned off by 0.


class Group(list["Group | Word | bytearray | str"]):
    """Text is in its font's code page, unless it was given in Unicode."""

    @property
    def name(self) -> str:
        """What it is for, if it begins by saying so."""
        first = self[1:2] if self.is_optional else self[:1]
        return first[0].name if first and isinstance(first[0], Word) else ""

    @property
    def is_optional(self) -> bool:
        """It is skipped by a reader that doesn't know its name."""
        return self[:1] == [Word("*")]

    def words(self) -> dict[str, int]:
        return dict(token for token in self if isinstance(token, Word))

    def find(self, *names: str) -> Iterator["Group"]:
        """Among the groups inside it, at any depth."""
        for token in self:
            if isinstance(token, Group):
                yield from [token] if token.name in names else token.find(*names)


def parse(data: bytes, name: str) -> tuple[Group, bool]:
    """The document, and whether it is whole."""
    start = data.find(b"{\\rtf", 0, 100)
    if start < 0:
        raise ValueError("it doesn't begin as RTF does")
    opened, fallbacks = [Group()], [1]  # How many characters stand in for each in Unicode.
    skipping, is_utf8 = 0, _has_raw_utf8(data, start)
    for count, found in enumerate(_tokens(data, start + 1)):
        if count > MAX_TOKENS or len(opened) > MAX_DEPTH:
            limits = f"{MAX_TOKENS:,} control words, or of {MAX_DEPTH} groups in one another"
            raise ZoomQAError(f"{name}: over the limit of {limits}; split it")
        group = opened[-1]
        if found["brace"] == b"{":
            opened.append(Group())
            group.append(opened[-1])
            fallbacks, skipping = [*fallbacks, fallbacks[-1]], 0
        elif found["brace"]:
            opened, fallbacks, skipping = opened[:-1], fallbacks[:-1], 0
            if not opened:
                return group, not data[found.end() :].strip(b"\0\r\n\t }")
        elif found["word"] or found["symbol"]:
            word = _word(found)
            if word.name == "u":
                group.append(chr(word.number % 0x10000 if word.number < 0x10000 else word.number))
                skipping = fallbacks[-1]
            elif word.name == "uc":
                fallbacks[-1] = max(word.number, 0)
            elif skipping:
                skipping -= 1
            else:
                group.append(word)
        elif is_utf8 and found["text"] and not found["text"].isascii():
            letters = _bytes(found).decode()
            group.append(letters[skipping:])
            skipping = max(skipping - len(letters), 0)
        else:
            text = _bytes(found)
            text, skipping = text[skipping:], max(skipping - len(text), 0)
            if group and isinstance(group[-1], bytearray):  # A letter may take two bytes.
                group[-1] += text
            elif text:
                group.append(bytearray(text))
    return opened[0], False


def _has_raw_utf8(data: bytes, start: int) -> bool:
    """RTF is ASCII, or in its code page; but scripts paste UTF-8 into templates."""
    if data.isascii():
        return False
    texts = (found["text"] or b"" for found in islice(_tokens(data, start), MAX_TOKENS))
    try:
        return not b" ".join(texts).decode().isascii()
    except UnicodeDecodeError:
        return False


def _tokens(data: bytes, position: int) -> Iterator[re.Match[bytes]]:
    while found := _TOKEN.match(data, position):
        position = found.end()
        if found["word"] == b"bin":
            position += max(int(found["number"] or 0), 0)
        else:
            yield found


def _word(found: re.Match[bytes]) -> Word:
    if found["symbol"] in (b"\r", b"\n"):
        return Word("par")
    return Word((found["word"] or found["symbol"]).decode("latin-1"), int(found["number"] or 1))


def _bytes(found: re.Match[bytes]) -> bytes:
    if found["codes"]:
        return bytes.fromhex(found["codes"].replace(b"\\'", b"").decode())
    return (found["text"] or found["literal"]).translate(None, _UNPRINTED)
