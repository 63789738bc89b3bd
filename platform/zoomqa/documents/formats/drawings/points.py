"""The values that were saved with a chart, as their number formats show them."""

import math
import re
from contextlib import suppress
from typing import NamedTuple

from zoomqa.documents.formats import number_formats
from zoomqa.documents.formats.drawings.text import paragraphs_of
from zoomqa.documents.formats.number_formats import GENERAL
from zoomqa.documents.formats.office.elements import Element, child, is_on

LEVEL_SEPARATOR = ", "  # Between a group of categories and one of them.
_LAST_DIGITS = re.compile(r"0(?:\.(0+))?(?![0#?,.])")
_MAX_DECIMALS = 4

Points = dict[int, str]  # By their place along the axis, which may have gaps.


class Column(NamedTuple):
    name: str
    cells: Points


class Series(NamedTuple):
    categories: Column
    columns: list[Column]  # Its values, and then whatever else is shown of each point.


class Style(NamedTuple):
    """What the chart does to numbers, beyond the format that they had in their cells."""

    label_code: str = ""
    axis_code: str = ""
    unit: float = 1
    is_1904: bool = False


def points_of(cache: Element | None) -> Points:
    return {} if cache is None else {_index(p): _value(p) for p in cache.iterfind("{*}pt")}


def figures_of(cache: Element, style: Style) -> Points:
    shared = cache.findtext("{*}formatCode") or cache.get("formatCode") or GENERAL
    figures = {}
    for point in cache.iterfind("{*}pt"):
        number, code = number_in(_value(point)), style.label_code or point.get("formatCode", shared)
        if number is None:  # Such as #N/A, which isn't drawn.
            continue
        number /= style.unit
        if code == GENERAL and style.axis_code:
            code = unrounded(style.axis_code, number)
        figures[_index(point)] = shown(number, code, style.is_1904)
    return figures


def shown(number: float, code: str, is_1904: bool = False) -> str:
    """A point is drawn even where its format hides the figure, or can't be applied to it."""
    with suppress(ValueError):
        if text := number_formats.shown(number, code, is_1904).strip():
            return text
    return number_formats.shown(number, GENERAL)


def number_in(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def own_format(parent: Element | None) -> str:
    """Of labels or of an axis, unless they follow the cells' format."""
    code = child(parent, "numFmt")
    if code is None or is_on(code.get("sourceLinked")):
        return ""
    return code.get("formatCode", "")


def text_in(parent: Element | None) -> str:
    """Of a title or a series, whether it was typed or comes from cells."""
    if (text := child(parent, "tx")) is None:
        return ""
    lines = paragraphs_of(text) or [value.text or "" for value in text.iter("{*}v")]
    return " ".join(" ".join(lines).split())


def column_name(name: str, *notes: str) -> str:
    """A series' name, with what its axis adds: "Sales (£, in thousands)"."""
    first, *rest = dict.fromkeys(filter(None, [name, *notes])) or [""]
    return f"{first} ({', '.join(rest)})" if rest else first


def unrounded(code: str, number: float) -> str:
    """An axis that counts in whole dollars doesn't make a bar of 2.5 into one of 3."""
    scaled = number * 100 if "%" in code else number
    decimals = len(f"{scaled:.{_MAX_DECIMALS}f}".rstrip("0").partition(".")[2])
    return _LAST_DIGITS.sub(
        lambda digits: f"0.{'0' * decimals}" if decimals > len(digits[1] or "") else digits[0], code
    )


def _index(point: Element) -> int:
    return int(point.get("idx", 0))


def _value(point: Element) -> str:
    return point.findtext("{*}v", point.text or "").strip()
