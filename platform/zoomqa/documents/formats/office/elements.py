"""XML, by local names: a Strict file differs from others only in its namespaces."""

import re
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

POINT = 12_700  # Lengths are in English Metric Units.
_UNITS = {"cm": 360_000, "mm": 36_000, "in": 914_400, "pt": POINT, "pc": 152_400, "px": 9_525}
_LENGTH = re.compile(r"(-?[\d.]+(?:[eE]-?\d+)?)([a-z]*)")
OFF = ("0", "false", "off")


def parse(xml: bytes, *, recover: bool = False) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, remove_comments=True, remove_pis=True, recover=recover
    )
    return etree.fromstring(xml, parser)


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attributes_of(element: Element) -> dict[str, str]:
    return {str(key).rpartition("}")[2]: str(value) for key, value in element.attrib.items()}


def child(parent: Element | None, *names: str) -> Element | None:
    """The first that has one of the local names."""
    tags = (f"{{*}}{name}" for name in names)
    return None if parent is None else next(parent.iterchildren(*tags), None)


def is_on(value: str | None) -> bool:
    return value in ("1", "true")


def length_of(text: str | None) -> float:
    """It may have a unit, as in "2.5cm"."""
    found = _LENGTH.match(text or "")
    return float(found[1]) * _UNITS.get(found[2], 1) if found else 0


def area_of_extent(extent: Element) -> float:
    """In square points."""
    return length_of(extent.get("cx")) * length_of(extent.get("cy")) / POINT**2
