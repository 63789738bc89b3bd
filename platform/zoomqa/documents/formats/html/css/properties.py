"""The declarations that bear on what is seen, with shorthands resolved and bad values dropped."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import tinycss2
from tinycss2.ast import Node

_ANY = ".+"
_VALUES = {
    "display": r"none|contents|math|(?:-\w+-)?(?:inline|block|flex|grid|flow|table|list-item|ruby"
    r"|box)(?:[ -][a-z]+)*",
    "visibility": "visible|hidden|collapse",
    "opacity": _ANY,
    "animation-name": _ANY,
    "font-size": _ANY,
    "text-decoration-line": _ANY,
    "vertical-align": _ANY,
    "position": _ANY,
    "float": _ANY,
    "left": _ANY,
    "top": _ANY,
    "list-style-type": _ANY,
    "content": _ANY,
}
_SHORTHANDS = {
    "animation": "animation-name",
    "font": "font-size",
    "text-decoration": "text-decoration-line",
    "list-style": "list-style-type",
}
_ALWAYS_VALID = r"inherit|initial|unset|revert(?:-layer)?|.*var\(.*"
_VALID = {name: re.compile(f"{values}|{_ALWAYS_VALID}") for name, values in _VALUES.items()}
_MENTIONED = re.compile(rf"(?<![\w-])(?:{'|'.join([*_VALUES, *_SHORTHANDS])})\s*[:/]", re.I)
_MAX_VALUE_CHARACTERS = 60


class Declaration(NamedTuple):
    name: str
    value: str  # In lower case; but for `content`, its text.
    important: bool


@lru_cache(maxsize=1024)
def inline_declarations(style: str) -> tuple[Declaration, ...]:
    if not _MENTIONED.search(style):
        return ()
    return declarations(tinycss2.parse_blocks_contents(style, skip_comments=True))


def declarations(items: Iterable[Node]) -> tuple[Declaration, ...]:
    found = []
    for item in items:
        name = item.type == "declaration" and _SHORTHANDS.get(item.lower_name, item.lower_name)
        if name not in _VALUES:
            continue
        tokens = [token for token in item.value if token.type not in ("whitespace", "comment")]
        if name == "content":
            found.append(Declaration(name, _text_of(tokens), item.important))
            continue
        if item.lower_name == "font":  # Its size is its first length, and a weight is not one.
            sizes = (t for t in tokens if t.type in ("dimension", "percentage") or _is_zero(t))
            tokens = [next(sizes, tinycss2.parse_one_component_value("medium"))]
        value = " ".join(token.serialize() for token in tokens).lower()[:_MAX_VALUE_CHARACTERS]
        if _VALID[name].fullmatch(value):
            found.append(Declaration(name, value, item.important))
    return tuple(found)


def _text_of(content: list[Node]) -> str:
    """Most of what style sheets put before or after an element is an ornament or an icon."""
    is_text = all(token.type == "string" for token in content)
    text = "".join(token.value for token in content) if is_text else ""
    return text if any(each.isalnum() or each in "$£€¥%" for each in text) else ""


def _is_zero(token: Node) -> bool:
    return token.type == "number" and token.value == 0
