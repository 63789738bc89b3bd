"""The paragraphs of a shape's text, as they are shown."""

from lxml import etree


def paragraphs_of(element: etree._Element) -> list[str]:
    texts = ("".join(t.text or "" for t in p.iter("{*}t")) for p in element.iter("{*}p"))
    return [text for text in texts if text.strip()]
