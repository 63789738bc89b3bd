import datetime
import zipfile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from files import read_aloud, saved, write_sheet, write_word
from zoomqa import ZoomQAError, read_documents
from zoomqa.documents.formats.office import package
from zoomqa.documents.formats.sheets import grid


def test_word_is_read_as_it_is_printed(tmp_path):
    document = docx.Document()
    document.styles.add_style("toc 1", 1)
    document.add_paragraph("Fees\t1", "toc 1")
    document.add_paragraph().add_run("Fees").bold = True
    paragraph = document.add_paragraph("It is ")
    paragraph.add_run("hidden ").font.hidden = True
    paragraph.add_run("struck ").font.strike = True
    for change, text in {"del": "<w:delText>90</w:delText>", "ins": "<w:t>10</w:t>"}.items():
        paragraph._p.append(parse_xml(f"<w:{change} {nsdecls('w')}><w:r>{text}</w:r></w:{change}>"))
    paragraph.add_run("3").font.superscript = True
    paragraph.add_run(" for:")
    document.add_paragraph("adults", "List Bullet")
    document.save(tmp_path / "a.docx")
    assert read_aloud(tmp_path / "a.docx") == "Fees: It is 10³ for: adults."


def test_slides_bring_their_notes_and_a_hidden_one_is_left_out(tmp_path):
    presentation = pptx.Presentation()
    for title in ("Plan", "Old plan"):
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "Ship it"
        slide.notes_slide.notes_text_frame.text = "In May."
    slide.element.set("show", "0")
    presentation.save(tmp_path / "a.pptx")
    assert read_aloud(tmp_path / "a.pptx") == "Plan: Ship it. In May."


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (0.125, "0.0%", "12.5%"),
        (-1234.5, "[$€-407]#,##0.00", "-€1,234.50"),
        (0.1 + 0.2, "General", "0.3"),
        (1234, "00000", "01234"),
        (datetime.datetime(2024, 2, 1), "dd/mm/yyyy", "01/02/2024"),
    ],
)
def test_a_cell_is_read_as_it_is_displayed(tmp_path, value, style, shown):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A1"].number_format = value, style
    book.create_sheet("Old").append(["secret"])
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert read_documents(tmp_path / "a.xlsx")[0].text == f"Sheet\n\n{shown}"


def test_what_unpacks_past_a_limit_is_refused(tmp_path, monkeypatch):
    path = write_word(tmp_path / "a.docx", "Title", [], [["a"]])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/more.xml", b" " * package.MAX_XML_BYTES)
    with pytest.raises(ZoomQAError, match="unpacks to over the limit"):
        read_documents(path)
    monkeypatch.setattr(grid, "MAX_CELLS", 10_000)
    write_sheet(tmp_path / "a.xlsx", "Wide", [range(10_001)])
    with pytest.raises(ZoomQAError, match="over the limit of 10,000 cells"):
        read_documents(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"%!PS-Adobe-3.0", "PostScript"),
        ("a.doc", b"\xd0\xcf\x11\xe0\0", "old Word file.*save it as .docx"),
        ("a", b"\x1f\x8b\x08\0\0", "type GZ"),
        ("a.docx", b"PK\x03\x04\0\0 cut short", "not a readable .docx"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", "needs a password"),
    ],
)
def test_another_format_is_named(tmp_path, name, content, cause):
    with pytest.raises(ZoomQAError, match=f"{name}: .*{cause}"):
        read_documents(saved(tmp_path / name, content))


def test_a_file_under_a_wrong_name_is_read_as_what_it_is(tmp_path):
    path = write_word(tmp_path / "a.doc", "Title", ["Hello."], [["a"]])
    assert "Title: Hello." in read_aloud(path)
    assert read_aloud(saved(tmp_path / "a.txt", "BMW made it.")) == "BMW made it."


def test_a_formula_that_was_never_calculated_is_named(tmp_path, caplog):
    read_documents(write_sheet(tmp_path / "a.xlsx", "Sums", [["Total", "=RAND()"]]))
    assert "formulas with no saved value" in caplog.text
