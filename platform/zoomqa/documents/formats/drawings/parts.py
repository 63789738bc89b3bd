"""What is needed to read any part of a drawing."""

import logging

from lxml import etree

from zoomqa.documents.formats.writer import Marks, Writer

logger = logging.getLogger(__name__)

Element = etree._Element


def parse(xml: bytes) -> Element:
    return etree.fromstring(
        xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    )


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def is_on(value: str | None) -> bool:
    return value in ("1", "true")


def warn(writer: Writer, marks: Marks, what: str) -> None:
    logger.warning("%s%s: left out %s", writer.name, marks[0][1] if marks else "", what)
