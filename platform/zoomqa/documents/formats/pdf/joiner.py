"""Joining lines into running text, with the words that were broken at their ends."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from zoomqa.documents.formats.pdf.lines import Line

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"([^\W\d_]{1,40})[-\u00ad‐]$")
_ADDRESS = re.compile(r"(?:https?:|www\.)\S*[/_=.-]$|https?:$")


class Joiner:
    def __init__(self, lines: Iterable[Line]) -> None:
        """All the document's, which show how it spells its words."""
        self._words = {word for line in lines for word in _WORD.findall(line.text.lower())[1:-1]}

    def joined(self, lines: Sequence[str], as_code: bool = False) -> tuple[str, list[int]]:
        """The text, and where each line starts in it."""
        pieces, starts, length = [], [], 0
        for line, following in pairwise([*lines, ""]):
            if following:
                line = line + "\n" if as_code else self._ended(line, following)
            pieces.append(line)
            starts.append(length)
            length += len(line)
        return "".join(pieces), starts

    def _ended(self, line: str, following: str) -> str:
        if _ADDRESS.search(line[-200:]) and "/" in following.split()[0]:
            return line
        broken, rest = _BROKEN_WORD.search(line[-50:]), _WORD.match(following)
        if not broken:
            return line if re.search(r"\w[-–/]$", line[-2:]) else line + " "
        if not rest or (rest[0][0].isupper() and not broken[1].isupper()):
            return line
        if rest[0] in ("and", "or"):  # As in "pre- and post-war".
            return line + " "
        head, tail = broken[1].lower(), rest[0].lower()
        if head + tail in self._words:
            return line[:-1]
        # The hyphen is the author's if the document has it elsewhere, or has both halves as words.
        are_words = min(len(head), len(tail)) > 3 and {head, tail} <= self._words
        return line if f"{head}-{tail}" in self._words or are_words else line[:-1]
