"""OCR is slow, so the pages are small, and several tests share one file."""

import io
import subprocess
import sys

import numpy as np
import pypdfium2 as pdfium
import pytest
from fpdf import FPDF
from PIL import ExifTags, Image

from files import regions_of
from zoomqa import ZoomQAError, read_documents
from zoomqa.core.warnings import recording_warnings
from zoomqa.documents.formats import images
from zoomqa.documents.formats.ocr import reading
from zoomqa.documents.formats.ocr.scan import Phrase, Scan
from zoomqa.documents.formats.pdf.layout import Page, laid_out
from zoomqa.documents.splitting.passage import Passage

SHEET = (240, 170)
ROWS = [("Pump", "Flow", "Notes"), ("Alder", "21", "Kept in the old shed"), ("Birch", "7", "New")]


def sheet(size=SHEET):
    pdf = FPDF(unit="pt", format=size)
    pdf.set_margin(15)
    pdf.add_page()
    pdf.set_font("helvetica", size=11)
    return pdf


def picture(pdf):
    return pdfium.PdfDocument(bytes(pdf.output()))[0].render(200 / 72).to_pil().convert("L")


def sentence(text, size=(160, 40)):
    pdf = sheet(size)
    pdf.text(12, 24, text)
    return picture(pdf)


def report():
    pdf = sheet()
    pdf.text(15, 48, "The mill bought two pumps in May,")
    pdf.text(15, 61, "because the well was dry.")
    pdf.set_y(80)
    with pdf.table(ROWS, width=150, col_widths=(40, 35, 75), line_height=14, align="LEFT"):
        pass
    pdf.set_font("helvetica", "B", 16)
    pdf.text(15, 28, "Water supply")
    return picture(pdf)


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    """The regions of each page, and the warnings."""
    pdf, slip = sheet(), (220, 70)

    def add(image):
        pdf.add_page(format=slip)
        pdf.image(image, 0, 0, *slip)

    pdf.image(report().rotate(182, Image.Resampling.BICUBIC, fillcolor=255), 0, 0, *SHEET)
    add(sentence("The fee is 40 pounds.", slip))
    with pdf.local_context(font_size_pt=10):
        pdf.text(12, 60, "Received 3 May.")
    add(sentence("The gate is green.", slip))
    with pdf.local_context(text_mode="INVISIBLE"):
        pdf.text(12, 24, "The gate is green.")
    pdf.add_page(format=slip)
    pdf.text(12, 24, "The barn is red.")
    pdf.image(sentence("The barn is red.", slip), 0, 0, *slip)
    pdf.add_page(format=slip)
    add(Image.linear_gradient("L"))
    pdf.add_page()
    pdf.multi_cell(210, 13, "The table below was pasted in as a picture, and is small. " * 3)
    pdf.image(sentence("Total: 9 crates"), 15, 100, 160, 40)
    path = tmp_path_factory.mktemp("scans") / "a.pdf"
    pdf.output(str(path))
    with recording_warnings() as warnings:
        regions = regions_of(path)
    pages = {}
    for region in regions:
        pages.setdefault(region.location.removeprefix(f"{path}, page "), []).append(region)
    return pages, [warning.removeprefix(f"{path}: ") for warning in warnings]


def texts(regions):
    return [region.text for region in regions]


def test_a_scan_upside_down_and_askew_gives_its_heading_paragraph_and_table(scanned):
    first, *rows = scanned[0]["1 (by OCR)"]
    assert first.text == "The mill bought two pumps in May, because the well was dry."
    assert first.block.headings == ("Water supply",)
    assert [row.block.cells for row in rows] == ROWS


def test_a_stamped_scan_is_read_and_its_stamp_once(scanned):
    assert texts(scanned[0]["2 (by OCR)"]) == ["The fee is 40 pounds."]
    assert texts(scanned[0]["2"]) == ["Received 3 May."]


def test_a_scan_that_has_its_text_is_not_read_again(scanned):
    assert texts(scanned[0]["3"] + scanned[0]["4"]) == ["The gate is green.", "The barn is red."]
    assert [place for place in scanned[0] if "OCR" in place] == ["1 (by OCR)", "2 (by OCR)"]


def test_pages_that_are_not_read_are_named(scanned):
    assert scanned[1] == [
        "no text on page 5 (blank, or a scan)",
        "OCR found no text on page 6",
        "any text in the pictures on page 7 is not read",
    ]


def test_a_photo_is_turned_as_its_camera_says():
    exif, data = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = 5  # Mirrored too, which OCR alone could not undo.
    mirrored = sentence("The van left at noon.").transpose(Image.Transpose.TRANSPOSE)
    mirrored.save(data, "JPEG", exif=exif)
    (region,) = Passage.whole(images.read(data.getvalue(), "a.jpg")).regions()
    assert (region.text, region.location) == ("The van left at noon.", "a.jpg (by OCR)")


def test_each_page_of_a_tiff_is_read_however_it_lies(tmp_path):
    deep = Image.fromarray(np.asarray(sentence("Tom paid 12 euros."), np.uint16) * 200 + 9000)
    sideways = sentence("Ann paid 15 euros.").rotate(90, expand=True)
    deep.save(tmp_path / "a.tif", save_all=True, append_images=[sideways])
    assert [(each.text, each.location[-15:]) for each in regions_of(tmp_path / "a.tif")] == [
        ("Tom paid 12 euros.", "page 1 (by OCR)"),
        ("Ann paid 15 euros.", "page 2 (by OCR)"),
    ]


def test_black_letters_on_a_transparent_ground_are_read(tmp_path):
    ink = sentence("Keep it dry.").point(lambda value: 255 - value)
    Image.merge("LA", [Image.new("L", ink.size), ink]).save(tmp_path / "a.png")
    assert texts(regions_of(tmp_path / "a.png")) == ["Keep it dry."]


def test_a_page_that_is_hard_to_read_is_named(tmp_path, caplog):
    page = Image.new("L", (445, 224), 255)
    page.paste(sentence("The first line is clear."), (0, 0))
    page.paste(
        sentence("Wkqz ajeb gnrts ghfsd").transpose(Image.Transpose.FLIP_LEFT_RIGHT), (0, 112)
    )
    page.save(tmp_path / "a.png")
    read_documents(tmp_path / "a.png")
    assert "a.png: OCR is unsure of some text on page 1" in caplog.text


def test_photos_and_icons_are_passed_over_without_ocr(tmp_path, monkeypatch):
    monkeypatch.delattr(reading, "scan_of")
    noise = np.random.default_rng(0).integers(0, 256, (150, 200, 3), np.uint8)
    Image.fromarray(noise).resize((1600, 1200)).save(tmp_path / "meadow.jpg")
    icon = Image.new("RGB", (200, 200), "white")
    icon.paste("red", (40, 40, 160, 160))
    icon.save(tmp_path / "icon.png")
    for name in ("meadow.jpg", "icon.png"):
        with pytest.raises(ZoomQAError, match=f"{name}: holds no text"):
            read_documents(tmp_path / name)


@pytest.mark.parametrize("side", [9000, 14000])
def test_a_picture_of_too_many_pixels_is_refused_before_it_is_unpacked(side):
    data = io.BytesIO()
    Image.new("1", (1, 1)).save(data, "BMP")
    header = data.getvalue()[:18] + side.to_bytes(4, "little") * 2 + data.getvalue()[26:]
    with pytest.raises(ZoomQAError, match="limit of 80,000,000 pixels"):
        images.read(header, "a.bmp")


def test_ocr_needs_no_network_and_reports_to_nobody(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    program = """
import os, sys, numpy
def watch(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo")
    assert event != "import" or arguments[0] != "onnxruntime" or os.environ["ORT_DISABLE_TELEMETRY"]
sys.addaudithook(watch)
from zoomqa.documents.formats.ocr import engine
blank = numpy.zeros((32, 64, 3), "uint8")
engine.find_lines(blank, 2048, 1), engine.read_lines([blank])
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_columns_whose_lines_are_not_level_are_read_downwards():
    left = [
        "The river rose in the night and",
        "flooded all of the lower field.",
        "Nobody was hurt by it at all.",
    ]
    right = ["The council met on Monday and", "voted to build a higher bank."]
    phrases = [
        Phrase(text, x, x + 150, top - 13 * number, size, 0, 0.08)
        for column, x, top in ((right, 230, 694), (left, 50, 700))
        for number, (text, size) in enumerate(zip(column, (10.4, 9.6, 10), strict=False))
    ]
    document = laid_out("a", [Page(scan=Scan(phrases, []))]).document()
    assert document.text.split() == " ".join(left + right).split()


def found(*lines):
    """The cells of each block, given what OCR found: a baseline, and a text for each column."""
    phrases = [
        Phrase(text, 50 + 150 * column, 50 + 150 * column + 5 * len(text), baseline, 10, 0, 0.08)
        for baseline, *texts in lines
        for column, text in enumerate(texts)
        if text
    ]
    document = laid_out("a", [Page(scan=Scan(phrases, []))]).document()
    return [block.cells for block in document.structure.blocks]


def test_rows_that_only_space_parts_keep_their_wrapped_cells():
    assert found(
        (700, "Form", "When"),
        (676, "Budget for", "With the application or else"),
        (664, "Building", "before the award."),
        (640, "", "After the award is made by"),
        (634, "Lobbying", ""),
        (628, "", "Congress."),
    )[1:] == [
        ("Budget for Building", "With the application or else before the award."),
        ("Lobbying", "After the award is made by Congress."),
    ]


def test_rows_that_are_set_close_stay_apart():
    rows = [("Help", "print these words"), ("Quiet", "print far less"), ("Loud", "print much more")]
    lines = [(676 - 12 * number, *row) for number, row in enumerate(rows)]
    assert found((700, "Key", "Effect"), *lines)[1:] == rows


def test_a_title_in_a_side_panel_stays_out_of_the_text_beside_it():
    prose = [
        "The logo may be used",
        "by all of our partners",
        "if they have asked us",
        "at least a week before.",
    ]
    phrases = [Phrase(text, 250, 400, 700 - 13 * n, 10, 0, 0.08) for n, text in enumerate(prose)]
    phrases += [Phrase(text, 40, 150, y, 24, 0, 0.08) for text, y in (("Our", 695), ("Logo", 667))]
    document = laid_out("a", [Page(scan=Scan(phrases, []))]).document()
    assert document.text == "Our Logo\n\n" + " ".join(prose)
