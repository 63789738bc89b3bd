"""What reads alike in several formats: tick boxes, titles, merged cells, pictures and damage."""

import io
import zipfile

import openpyxl
import pptx
import pytest
from openpyxl.drawing.image import Image as Picture
from PIL import Image

from files import regions_of, saved
from zoomqa import ZoomQAError, read_documents
from zoomqa.documents.formats.recognition import read_file_bytes
from zoomqa.documents.showing.excerpts import line_of


def lines(path):
    regions = (region for region in regions_of(path) if region.block.kind in ("row", "item"))
    return [line_of(region).removeprefix("- ") for region in regions]


def workbook(path, sketch, picture=None):
    book = openpyxl.Workbook()
    for row in sketch.split("/"):
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row.split(",")])
    if picture:
        file = io.BytesIO()
        Image.new("L", picture).save(file, "PNG")
        book.active.add_image(Picture(file), "D4")
    book.save(path)
    return path


def deck(path, fill):
    presentation = pptx.Presentation()
    fill(presentation.slides.add_slide(presentation.slide_layouts[6]).shapes)
    presentation.save(path)
    return path


def page(path, sketch, tag="td"):
    rows = ("".join(f"<{tag}>{cell}" for cell in row.split(",")) for row in sketch.split("/"))
    return saved(path, f"<table><tr>{'<tr>'.join(rows)}</table>")


def test_a_sheet_has_its_tick_boxes_in_words(tmp_path):
    path = workbook(tmp_path / "a.xlsx", "Question,Yes,No/Smoker,☐,☒//Insured: ☐ Yes ☒ No")
    assert lines(path) == ["Question: Smoker; No: ticked", "Insured: No (ticked)"]


def test_a_form_on_a_page_has_its_tick_boxes_in_words(tmp_path):
    empty, ticked = "<input type=radio>", "<input type=radio checked>"
    html = f"<p>Smoker:<br>{empty} Yes<br>{ticked} No<p>By: {empty} Air {ticked} Sea"
    html += f"<table><tr><th>Check<th>Yes<th>No<tr><td>Brakes<td>{empty}<td>{ticked}</table>"
    assert read_documents(saved(tmp_path / "a.html", html))[0].text.split("\n\n") == [
        "Smoker:\nNo (ticked)",
        "By: Sea (ticked). Not ticked: Air",
        "Check | Yes | No",
        "Brakes |  | ticked",
    ]


def test_a_slide_leaves_out_the_reply_that_is_not_ticked(tmp_path):
    def fill(shapes):
        shapes.add_textbox(0, 0, 99, 99).text_frame.text = "Approved?\n☐ Yes\n☒ No"

    assert lines(deck(tmp_path / "a.pptx", fill)) == ["Approved?", "No (ticked)"]


def test_a_title_across_a_table_is_not_its_header(tmp_path):
    def fill(shapes):
        table = shapes.add_table(3, 3, 0, 0, 99, 99).table
        table.cell(0, 0).merge(table.cell(0, 2))
        texts = ["Rota", "", "", "Day", "Lead", "Aide", "Mon", "Ann", "Bo"]
        for cell, text in zip(table.iter_cells(), texts, strict=True):
            cell.text = text

    assert lines(deck(tmp_path / "a.pptx", fill)) == ["Day: Mon; Lead: Ann; Aide: Bo"]


def test_a_form_in_bold_has_no_header(tmp_path):
    path = page(tmp_path / "a.html", "Employer,Acme/Employee,Ann/Role,Cook/Town,York", "th")
    assert lines(path) == ["Employer; Acme", "Employee; Ann", "Role; Cook", "Town; York"]


def test_a_column_of_one_unit_has_a_header(tmp_path):
    path = page(tmp_path / "a.html", "Item,Weight/Tea,2 kg/Jam,1.5 kg")
    assert lines(path)[0] == "Item: Tea; Weight: 2 kg"


def test_a_merged_cell_on_a_page_stands_under_each_name(tmp_path):
    html = "<table><tr><th>Team<th>Lead<th>Aide<tr><td>Dock<td colspan=2>Ann"
    html += "<tr><td colspan=2>All<td>Bo</table>"
    assert lines(saved(tmp_path / "a.html", html)) == [
        "Team: Dock; Lead: Ann; Aide: Ann",
        "Team: All; Aide: Bo",
    ]


@pytest.mark.parametrize(
    ("sketch", "expected"),
    [
        ("Van,Seats/Heron,3//Driver,Age/Mabel,52", ((), "Driver: Mabel; Age: 52")),
        ("Old,/Item,Fee/Nail,3/,/New,/Item,Fee/Nail,5", (("New",), "Item: Nail; Fee: 5")),
        ("Item,Fee/Nail,3//Bolt,4/Nut,5", ((), "Item: Nut; Fee: 5")),
        ("Name,Team,Town//Ann,Dock,York//Cy,Mill,Hull", ((), "Name: Cy; Team: Mill; Town: Hull")),
    ],
)
def test_a_row_of_a_csv_file_has_the_header_of_its_own_table(tmp_path, sketch, expected):
    *_, row = regions_of(saved(tmp_path / "a.csv", sketch.replace("/", "\n")))
    assert (row.block.headings, line_of(row).removeprefix("- ")) == expected


@pytest.mark.parametrize(
    ("sketch", "expected"),
    [
        ("Name,Age/Mabel,52/Name,Points/Mabel,6", "Name: Mabel; Points: 6"),
        ("Tank,Litres/Upper,900/Pumps/Pump,Flow/Ash,3", "Pump: Ash; Flow: 3"),
        ("Name,May,June/Ann,1,2/Bo,away,ill/Cy,3,4", "Name: Cy; May: 3; June: 4"),
    ],
)
def test_tables_that_touch_are_told_apart_by_a_title_or_a_name(tmp_path, sketch, expected):
    assert lines(workbook(tmp_path / "a.xlsx", sketch))[-1] == expected


@pytest.mark.parametrize(("pixels", "is_named"), [((120, 60), False), ((600, 400), True)])
def test_only_a_large_picture_on_a_sheet_is_named(tmp_path, caplog, pixels, is_named):
    read_documents(workbook(tmp_path / "a.xlsx", "Van,Seats/Heron,3", pixels))
    assert ("a.xlsx, Sheet, row 4: left out a picture" in caplog.text) == is_named


def test_rtf_with_raw_utf8_keeps_its_letters_and_its_fonts(caplog):
    fonts = "{\\fonttbl{\\f0 Arial;}{\\f1\\fcharset2\u00a0Symbol;}{\\f2\\fcharset2 Odd;}}"
    rtf = "{\\rtf1\\ansi" + fonts + "Zoë pays €5 for 50 {\\f1 m}g{\\f2 x}}"
    assert read_file_bytes(rtf.encode(), "a.rtf").text == "Zoë pays €5 for 50 μg"
    assert "left out a symbol from a font that isn't known" in caplog.text


@pytest.mark.parametrize("suffix", ["docx", "xlsx", "pptx", "odt", "ods", "epub"])
def test_an_archive_without_its_parts_is_refused_in_a_line(suffix):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("other.xml", "<a/>")
    for data in (file.getvalue(), file.getvalue()[:-30]):
        with pytest.raises(ZoomQAError, match=rf"\Aa\.{suffix}: not a readable .*\Z"):
            read_file_bytes(data, f"a.{suffix}")
