"""SmartArt, from its data part: a tree of points, each with its text."""

from collections import defaultdict

from zoomqa.documents.formats.drawings.text import paragraphs_of
from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.writer import Marks, Writer
from zoomqa.documents.reading.outline import MINOR_LEVEL

_MAX_LABEL_CHARACTERS = 100


def add_diagram(writer: Writer, model: Element, marks: Marks) -> None:
    """A point with others under it is their heading, so that each is read with its parents."""
    points = {point.get("modelId"): point for point in model.iterfind("{*}ptLst/{*}pt")}
    links: dict[str | None, list[Element]] = defaultdict(list)
    for link in sorted(model.iterfind("{*}cxnLst/{*}cxn"), key=lambda c: int(c.get("srcOrd", 0))):
        if link.get("type", "parOf") == "parOf":
            links[link.get("srcId")].append(link)

    def take(key: str | None) -> list[str]:
        """Each point is given once, even if its links go round in a circle."""
        point = points.pop(key, None)
        return [] if point is None else paragraphs_of(point)

    roots = [key for key, point in points.items() if point.get("type") == "doc"]
    waiting = [(link, 1) for root in roots for link in links.pop(root, [])][::-1]
    while waiting:
        link, depth = waiting.pop()
        # The text on the line to a point, and on the arrow or the badge beside it.
        lines = [
            *take(link.get("parTransId")),
            *take(link.get("destId")),
            *take(link.get("sibTransId")),
        ]
        text, children = "\n".join(lines), links.pop(link.get("destId"), [])
        writer.outline.close(MINOR_LEVEL + depth)
        is_label = children and len(text) <= _MAX_LABEL_CHARACTERS
        writer.add("heading" if is_label else "item", text, marks, MINOR_LEVEL + depth)
        waiting += [(child, depth + 1) for child in reversed(children)]
    writer.outline.close(MINOR_LEVEL + 1)
    for key, point in list(points.items()):
        if point.get("type", "node") in ("node", "asst"):
            writer.add("item", "\n".join(take(key)), marks)
