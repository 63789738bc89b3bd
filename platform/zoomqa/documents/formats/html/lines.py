"""Which line of the source a text is on. The parser doesn't say, so its words are found there."""

import html
import re

_NOT_TEXT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|title)\b.*?(?:</\1|\Z)|<[a-z/!?][^<>]*+>",
    re.DOTALL | re.IGNORECASE,
)
_REFERENCE = re.compile(r"&#?\w{1,32};")
_REACH = 20_000


class SourceLines:
    def __init__(self, source: str, part: str = "") -> None:
        """`part` names the page in a file that has several."""
        self._part = part
        visible = _NOT_TEXT.sub(lambda found: "\n" * found[0].count("\n"), source)
        self._text = _REFERENCE.sub(
            lambda found: html.unescape(found[0]).replace("\n", " "), visible
        )
        self._position, self._line = 0, 1

    def place_of(self, words: str) -> str:
        """Give it every line of text, hidden ones too, in the order of the page."""
        found = self._text.find(words, self._position, self._position + len(words) + _REACH)
        if found >= 0:
            self._line += self._text.count("\n", self._position, found)
            self._position = found + len(words)
        return f"{self._part}:{self._line}"
