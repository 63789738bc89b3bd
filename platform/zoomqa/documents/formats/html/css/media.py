"""Media queries, as a desktop's screen answers them."""

import operator
import re
from collections.abc import Sequence

import tinycss2
from tinycss2.ast import Node

_SIZES = {"width": 1280, "height": 800, "aspect-ratio": 1.6, "resolution": 1, "pixel-ratio": 1}
_SIZES |= {"inline-size": 1280, "color": 8}
_KEYWORDS = {
    "orientation": "landscape",
    "hover": "hover",
    "any-hover": "hover",
    "pointer": "fine",
    "any-pointer": "fine",
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
    "forced-colors": "none",
    "display-mode": "browser",
    "scripting": "enabled",
}
_UNITS = {"": 1, "px": 1, "em": 16, "rem": 16, "pt": 4 / 3, "in": 96, "cm": 37.8, "mm": 3.78}
_UNITS |= {"dppx": 1, "x": 1, "dpi": 1 / 96}
_QUANTITY = re.compile(r"(\d*\.\d+|\d+)([a-z]*)(?:/([1-9]\d*))?")
_COMPARISON = re.compile(r"([<>]=?|=)")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def is_on_screen(queries: str) -> bool:
    return not queries.strip() or any(
        holds(tinycss2.parse_component_value_list(query, skip_comments=True))
        for query in queries.split(",")
    )


def holds(condition: Sequence[Node]) -> bool:
    words = [token.lower_value for token in condition if token.type == "ident"]
    terms = [
        word in ("all", "screen") for word in words if word not in ("not", "only", "and", "or")
    ]
    terms += [_within(token.content) for token in condition if token.type == "() block"]
    return bool(terms) and (any if "or" in words else all)(terms) != ("not" in words)


def _within(brackets: Sequence[Node]) -> bool:
    if any(token.type == "() block" for token in brackets):
        return holds(brackets)
    feature = re.sub(r"\s|-webkit-|device-", "", tinycss2.serialize(brackets).lower())
    name, _, value = feature.partition(":")
    if name in _KEYWORDS:
        return (
            _KEYWORDS[name] == value if value else _KEYWORDS[name] not in ("none", "no-preference")
        )
    if value:
        comparison = {"min-": ">=", "max-": "<="}.get(name[:4], "=")
        feature = name.removeprefix("min-").removeprefix("max-") + comparison + value
    parts = _COMPARISON.split(feature)
    sizes = [size for part in parts[::2] if (size := _size(part)) is not None]
    return len(sizes) == len(parts[::2]) and all(
        _COMPARE.get(comparison, operator.eq)(left, right)
        for left, comparison, right in zip(sizes, parts[1::2], sizes[1:], strict=False)
    )


def _size(text: str) -> float | None:
    found = _QUANTITY.fullmatch(text)
    if found and found[2] in _UNITS:
        return float(found[1]) * _UNITS[found[2]] / float(found[3] or 1)
    return _SIZES.get(text)
