"""A message's body as a document."""

import re
from itertools import groupby

from zoomqa.documents.document import Document
from zoomqa.documents.formats import structure_of_text
from zoomqa.documents.formats.html import add_html
from zoomqa.documents.formats.mail.message import Body
from zoomqa.documents.formats.writer import Writer

_QUOTE = re.compile(r"(?:> ?)*")


def document_of(body: Body, place: str) -> Document:
    if body.form == "rtf":
        from zoomqa.documents.formats.rtf import read

        return read(body.text.encode("latin-1"), place)
    if body.form == "html":
        writer = Writer(place)
        add_html(body.text, writer)
        return writer.document()
    text = _with_quotes_apart(body.text)
    return Document(place, text, structure=structure_of_text(text))


def _with_quotes_apart(text: str) -> str:
    """Each quoted paragraph keeps one mark, so that its sentences are whole."""
    runs = []
    for depth, lines in groupby(text.split("\n"), _quote_depth):
        run = "\n".join(_QUOTE.sub("", line, count=1) for line in lines).strip("\n")
        marks = ">" * depth + " "
        runs += [marks + each for each in run.split("\n\n") if each.strip()] if depth else [run]
    return "\n\n".join(filter(str.strip, runs)).rstrip()


def _quote_depth(line: str) -> int:
    found = _QUOTE.match(line)
    return found[0].count(">") if found else 0
