"""Sideways text, the numbers that pages bear, and text that might be lost."""

import pytest
from fpdf import FPDF

from files import regions_of, saved, write_pdf
from zoomqa import read_documents

ROWS = [("Lake", "Depth", "Notes"), ("Dunmere", "14", "Frozen in winter"), ("Fenpool", "9", "Dry")]
PROSE = "The yearly survey was made in dry weather by two inspectors from the county office."


def new_pdf():
    pdf = FPDF(unit="pt")
    pdf.add_page()
    pdf.set_font("helvetica", size=11)
    return pdf


def regions(pdf, tmp_path):
    return regions_of(saved(tmp_path / "a.pdf", bytes(pdf.output())))


def cells(pdf, tmp_path):
    return [region.block.cells for region in regions(pdf, tmp_path) if region.block.cells]


@pytest.mark.parametrize(
    ("angle", "is_ruled"), [(90, True), (270, True), (90, False), (180, False)]
)
def test_a_sideways_table_beside_upright_text(tmp_path, angle, is_ruled):
    pdf = new_pdf()
    pdf.text(50, 60, PROSE)
    with pdf.rotation(angle, 300, 450):
        if is_ruled:  # Its cells wrap, and nearly touch.
            pdf.set_y(400)
            with pdf.table(ROWS, width=145, col_widths=(53, 38, 54), line_height=13):
                pass
        else:  # It is drawn a column at a time.
            for column, texts in enumerate(zip(*ROWS, strict=True)):
                for row, text in enumerate(texts):
                    pdf.text(200 + 90 * column, 400 + 15 * row, text)
    pdf.text(50, 75, "They found no fault.")
    assert cells(pdf, tmp_path) == ROWS


def test_a_heading_set_sideways_belongs_to_its_column(tmp_path):
    pdf = new_pdf()
    for row, texts in enumerate(ROWS):
        for column, text in enumerate(texts):
            x, y = 50 + 100 * column, 100 + 50 * row
            pdf.rect(x, y, 100, 50)
            with pdf.rotation(90 if column and not row else 0, x + 15, y + 45):
                pdf.text(x + 15, y + 45, text)
    assert cells(pdf, tmp_path) == ROWS


def test_a_table_that_is_open_at_its_sides_keeps_its_outer_columns(tmp_path):
    rows, pdf = (
        [(*row, last) for row, last in zip(ROWS, ("Fish", "Pike", "Eel"), strict=True)],
        new_pdf(),
    )
    with pdf.table(rows, width=300, borders_layout="INTERNAL"):
        top = pdf.y
    for y in (top, pdf.y):
        pdf.line(pdf.w / 2 - 150, y, pdf.w / 2 + 150, y)
    assert cells(pdf, tmp_path) == rows


def test_a_location_has_the_label_that_the_file_gives_its_page(tmp_path):
    pdf = FPDF(unit="pt")
    pdf.set_font("helvetica", size=11)
    for style, prefix, start in (("r", None, 3), ("D", None, 2), ("D", "A-", 1)):
        pdf.add_page(label_style=style, label_prefix=prefix, label_start=start)
        pdf.text(50, 100, PROSE)
        pdf.text(50, 114, f"It is part {start}.")
    places = [each.location.partition(".pdf, ")[2] for each in regions(pdf, tmp_path)[1::2]]
    assert places == ["page 1 (printed iii)", "page 2", "page 3 (printed A-1)"]


@pytest.mark.parametrize(
    ("foot", "place"),
    [("{}", "page 2 (printed 8)"), ("Page {} of 9", "page 2 (printed 8)"), ("Lot {}", "page 2")],
)
def test_or_else_the_number_in_its_margin(tmp_path, foot, place):
    sentences = {7: "Ann came first.", 8: "Then Bob came."}
    pages = [[(50, 100, text), (300, 800, foot.format(n))] for n, text in sentences.items()]
    assert regions_of(write_pdf(tmp_path / "a.pdf", *pages))[-1].location.endswith(place)


def test_a_running_head_that_begins_after_the_cover_is_read_once(tmp_path):
    pages = [
        [(50, 40, f"Issued 4 May 2021, sheet {number}"), (50, 100, text)]
        for number, text in enumerate(["Ann came first.", "Then Bob came.", "Cy was last."], 2)
    ]
    (document,) = read_documents(write_pdf(tmp_path / "a.pdf", [(50, 300, "A race.")], *pages))
    assert document.text.count("Issued 4 May 2021") == 1


def test_text_that_was_typed_onto_a_page_is_read(tmp_path):
    pdf = new_pdf()
    pdf.text(50, 100, "Approved by:")
    pdf.free_text_annotation("Nora Quill", x=130, y=90, w=100, h=14)
    assert regions(pdf, tmp_path)[0].text == "Approved by: Nora Quill"


def in_font(text, font):
    private = "1 beginbfrange <21> <7E> <E021> endbfrange"
    streams = [f"BT/F 11 Tf 12 20 Td({text})Tj ET", private]
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 160 40]/Contents 4 0 R/Resources<</Font<</F<<"
        f"/Type/Font/Subtype/Type1/BaseFont/Helvetica{font}>>>>>>>>",
        *(f"<</Length {len(each)}>>stream\n{each}\nendstream" for each in streams),
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF"


def test_a_letter_that_its_font_does_not_name_is_marked(tmp_path, caplog):
    data = in_font("The dose is 5 \x0eg.", "/Encoding<</Differences[14/g14]>>")
    assert read_documents(saved(tmp_path / "a.pdf", data))[0].text.endswith("\ufffdg.")
    assert "some characters on page 1 can't be read" in caplog.text


def test_a_page_whose_font_names_no_letter_is_read_by_its_look(tmp_path):
    data = in_font("The dose is seven drops.", "/ToUnicode 5 0 R")
    (region,) = regions_of(saved(tmp_path / "a.pdf", data))
    assert (region.text, region.location[-8:]) == ("The dose is seven drops.", "(by OCR)")
