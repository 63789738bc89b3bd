"""What a browser shows that is not text in the page: list numbers, and the values of fields."""

import re
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborNode

from zoomqa.documents.formats.numerals import numeral

_FIRST_NUMERALS = {
    "decimal": "1",
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
    **dict.fromkeys(["none", "disc", "circle", "square"], ""),
}
_INTEGER = re.compile(r"\s*(-?\d{1,9})\b")
_WITHOUT_TEXT = ("hidden", "password", "submit", "reset", "button", "image", "file", "color")


class Numbers:
    """Of an <ol>'s items."""

    def __init__(self, node: LexborNode, style: Mapping[str, str]) -> None:
        kind = node.attributes.get("type") or "1"
        self._first = next(_styled(style), kind if kind in _FIRST_NUMERALS.values() else "1")
        self._step = -1 if "reversed" in node.attributes else 1
        usual = 1 if self._step > 0 else sum(child.tag == "li" for child in node.iter())
        self._next = _integer(node, "start", usual)

    def label(self, item: LexborNode, style: Mapping[str, str]) -> str:
        number, first = _integer(item, "value", self._next), next(_styled(style), self._first)
        self._next = number + self._step
        if not first or style.get("display", "list-item") != "list-item":
            return ""
        return f"{numeral(number, first, repeats=False)}. "


def field_value(node: LexborNode) -> str:
    attributes = node.attributes
    if node.tag == "select":
        chosen = node.css("option[selected]") or node.css("option")[:1]
        return ", ".join(option.text() for option in chosen)
    kind = (attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return "☒" if "checked" in attributes else "☐"
    return "" if kind in _WITHOUT_TEXT else attributes.get("value") or ""


def _styled(style: Mapping[str, str]) -> Iterator[str]:
    words = style.get("list-style-type", "").split()
    return (_FIRST_NUMERALS[word] for word in words if word in _FIRST_NUMERALS)


def _integer(node: LexborNode, name: str, default: int) -> int:
    found = _INTEGER.match(node.attributes.get(name) or "")
    return int(found[1]) if found else default
