"""A chart as its title and a table."""

from zoomqa.documents.formats.drawings.parts import warn
from zoomqa.documents.formats.writer import Marks, Writer


def add_chart(writer: Writer, xml: bytes, marks: Marks) -> None:
    warn(writer, marks, "a chart")
