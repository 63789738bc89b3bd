"""A page's source: decoded, made to parse as in a browser and in linear time, and its lines."""

import html
import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser

from zoomqa.documents.formats.charsets import codec_of, decoded

_HEAD_BYTES = 16_384
_XML_LABEL = re.compile(r"\s*<\?xml[^<>]*encoding=[\"']([^\"']+)")
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([^\s\"';]+)", re.IGNORECASE)
_VOID = "area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr"
# XHTML may close any element at once. HTML would take the rest of the page for its content.
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|a)\b([^<>]*)/>", re.IGNORECASE)
_SELF_CLOSED_IN_XML = re.compile(rf"<(?!(?:{_VOID})[\s/])([a-z][\w:.-]*+)([^<>]*)/>")
_CDATA = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|title|textarea|xmp)\b.*?(?:</\1|\Z)"
    r"|<(?P<slash>/?)(?P<name>[a-z][^\s/<>]*+)[^<>]*+>",
    re.DOTALL | re.IGNORECASE,
)
# These need no end tag, end at the next of their kind, or hold only certain elements.
_NOT_NESTING = frozenset(
    f"{_VOID}|html|head|body|p|li|dd|dt|rp|rt|option|optgroup|select|table|caption|colgroup|thead"
    "|tbody|tfoot|tr|td|th|a|button|form|h1|h2|h3|h4|h5|h6".split("|")
)
_MAX_SEARCHED_DEPTH = 2048  # Far past a real page's, even with tags left open.
_NOT_TEXT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|title)\b.*?(?:</\1|\Z)|<[a-z/!?][^<>]*+>",
    re.DOTALL | re.IGNORECASE,
)
_REFERENCE = re.compile(r"&#?\w{1,32};")
_REACH = 20_000


def source_of(data: bytes, name: str) -> str:
    return decoded(data, _declared_codec(data[:_HEAD_BYTES].decode("latin-1")), name)


def as_html(source: str, is_xml: bool = False) -> str:
    if is_xml:
        source = _CDATA.sub(lambda found: found[0] if found[1] else html.escape(found[2]), source)
        return _SELF_CLOSED_IN_XML.sub(r"<\1\2></\1>", source)
    return _SELF_CLOSED.sub(_opened_and_closed, source)


def parsed(source: str) -> LexborHTMLParser:
    """At most tags, HTML's algorithm searches the open elements as far as the nearest <object>.

    That is quadratic in a deep page, so one is put in every so often. It shows what it holds.
    """
    open_tags: list[str] = []
    counts: Counter[str] = Counter()

    def bounded(tag: re.Match[str]) -> str:
        name = (tag["name"] or "").lower()
        if not name or name in _NOT_NESTING:
            return tag[0]
        if not tag["slash"]:
            open_tags.append(name)
            counts[name] += 1
            return tag[0] if len(open_tags) % _MAX_SEARCHED_DEPTH else f"{tag[0]}<object>"
        objects, closed = len(open_tags) // _MAX_SEARCHED_DEPTH, ""
        while counts[name] and closed != name:
            closed = open_tags.pop()
            counts[closed] -= 1
        return "</object>" * (objects - len(open_tags) // _MAX_SEARCHED_DEPTH) + tag[0]

    return LexborHTMLParser(_TAG.sub(bounded, source))


def _declared_codec(head: str) -> str | None:
    labels = []
    for meta in LexborHTMLParser(as_html(head)).css("meta[charset], meta[http-equiv][content]"):
        attributes = meta.attributes
        labels += [
            attributes.get("charset") or "",
            *_CHARSET.findall(attributes.get("content") or ""),
        ]
    if declaration := _XML_LABEL.match(head):
        labels.append(declaration[1])
    codec = next(filter(None, map(codec_of, labels)), None)
    return "utf-8" if codec and codec.startswith("utf-16") else codec  # Its label was in ASCII.


def _opened_and_closed(tag: re.Match[str]) -> str:
    is_part_of_address = not tag[2].rstrip().endswith(("'", '"')) and "=" in tag[2]
    return tag[0] if is_part_of_address else f"<{tag[1]}{tag[2]}></{tag[1]}>"


class SourceLines:
    """Which line a text is on. The parser doesn't say, so its words are found in the source."""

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
