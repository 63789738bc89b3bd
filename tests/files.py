"""Writes documents in each format, with the libraries that people's tools use."""

import docx
import openpyxl
import pptx
from fpdf import FPDF

from zoomqa import read_documents
from zoomqa.documents.showing.context import context_of
from zoomqa.documents.splitting.passage import Passage


def regions_of(path):
    (document,) = read_documents(path)
    return Passage.whole(document).regions()


def read_aloud(path):
    """All that a reader could be given of a file."""
    return context_of(regions_of(path), "")


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_pdf(path, *pages, bookmarks=()):
    """A page is a list of (x, y, text), with perhaps a size and a font. Units are points."""
    pdf = FPDF(unit="pt")
    for page in pages:
        pdf.add_page()
        for x, y, text, size, font in (
            (*line, *(11, "helvetica")[len(line) - 3 :]) for line in page
        ):
            pdf.set_font(font.removesuffix("-B"), "B" if font.endswith("-B") else "", size)
            if text in bookmarks:
                pdf.start_section(text)
            pdf.text(x, y, text)
    pdf.output(str(path))
    return path


def write_word(path, heading, paragraphs, rows):
    document = docx.Document()
    document.add_heading(heading, 1)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    table = document.add_table(len(rows), len(rows[0]))
    _fill(table, rows)
    document.save(path)
    return path


def write_slides(path, heading, paragraphs, rows):
    presentation = pptx.Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[1])
    slide.shapes.title.text = heading
    slide.placeholders[1].text = "\n".join(paragraphs)
    _fill(slide.shapes.add_table(len(rows), len(rows[0]), 0, 6_000_000, 900, 900).table, rows)
    presentation.save(path)
    return path


def write_sheet(path, title, rows):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def _fill(table, rows):
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(number, column).text = text
