"""A chart or SmartArt, from the part of the file that holds it."""

from collections.abc import Callable
from typing import NamedTuple

from lxml import etree

from zoomqa.documents.formats.drawings.charts import add_chart
from zoomqa.documents.formats.drawings.diagrams import add_diagram
from zoomqa.documents.formats.office.elements import Element, tag_of
from zoomqa.documents.formats.office.package import Package, Part
from zoomqa.documents.formats.writer import Marks, Writer


class Graphic(NamedTuple):
    package: Package
    path: str
    is_chart: bool
    refresh: Callable[[Element], None] | None = None  # Brings a chart's values up to date.

    def add(self, writer: Writer, marks: Marks) -> None:
        try:
            part = self.package.part(self.path)
            if part is None:
                raise ValueError("it is missing")
            if self.is_chart:
                if self.refresh:
                    self.refresh(part.root)
                add_chart(writer, part.root, marks, part.root_of("chartUserShapes"))
            else:
                add_diagram(writer, part.root, marks)
        except (etree.XMLSyntaxError, ValueError):
            what = "a chart" if self.is_chart else "SmartArt"
            writer.leave_out(f"{what} that is missing or damaged", marks)


def graphic_in(frame: Element, part: Part) -> Graphic | None:
    for reference in frame.iter("{*}chart", "{*}relIds"):
        is_chart = tag_of(reference) == "chart"
        return Graphic(part.package, part.path_of(reference, "id" if is_chart else "dm"), is_chart)
    return None
