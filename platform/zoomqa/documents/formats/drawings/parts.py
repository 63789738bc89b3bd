"""What is needed to read any part of a drawing."""

import logging
import re
from typing import TypeAlias

from lxml import etree

from zoomqa.documents.formats.writer import Marks, Writer

logger = logging.getLogger(__name__)

Element: TypeAlias = etree._Element

POINT = 12_700  # Lengths are in English Metric Units.
_UNITS = {"cm": 360_000, "mm": 36_000, "in": 914_400, "pt": POINT, "pc": 152_400, "px": 9_525}
_LENGTH = re.compile(r"(-?[\d.]+(?:[eE]-?\d+)?)([a-z]*)")


def parse(xml: bytes) -> Element:
    return etree.fromstring(
        xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    )


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def is_on(value: str | None) -> bool:
    return value in ("1", "true")


def length_of(text: str | None) -> float:
    """It may have a unit, as in "2.5cm"."""
    found = _LENGTH.match(text or "")
    return float(found[1]) * _UNITS.get(found[2], 1) if found else 0


def warn(writer: Writer, marks: Marks, what: str) -> None:
    logger.warning("%s%s: left out %s", writer.name, marks[0][1] if marks else "", what)
