"""WordprocessingML's namespaces, and its ways of giving a value."""

from zoomqa.documents.formats.office.elements import OFF, Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
VAL = f"{W}val"


def child(parent: Element | None, *path: str) -> Element | None:
    for name in path:
        if parent is not None:
            parent = next(parent.iterchildren(W + name), None)
    return parent


def value(parent: Element | None, *path: str) -> str:
    found = child(parent, *path)
    return "" if found is None else found.get(VAL, "")


def is_on(parent: Element | None, *path: str) -> bool:
    """A switch with no value is on."""
    found = child(parent, *path)
    return found is not None and found.get(VAL) not in OFF


def integer(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default
