import csv
import io
import zipfile

import openpyxl
import pytest

from zoomqa.reviews.grid import Cell, Quotation, Row
from zoomqa.reviews.sheet import as_csv, as_xlsx

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " \t=1+1", "\r=1+1", "＝1+1", "-1+A1", '"=1+1']


def csv_lines(questions, rows, **dialect):
    text = as_csv(questions, rows).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


def worksheet(questions, rows):
    return openpyxl.load_workbook(io.BytesIO(as_xlsx(questions, rows))).active


def everywhere(text):
    cell = Cell(text, 0.9, (Quotation(text, text),) * 2, explanation=text)
    return [text], [Row(text, [cell]), Row(text, error=text)]


@pytest.mark.parametrize(
    ("cell", "fields"),
    [
        (
            Cell(
                "30 days", 0.8, (Quotation("Give 30\ndays.", "page 2"), Quotation("Or not.", "p"))
            ),
            ["30 days", "", "Give 30 days.\nOr not.", "page 2\np", "0.80"],
        ),
        (Cell("Ohio", 0.7999), ["Ohio", "Check: confidence is below 0.8", "", "", "0.79"]),
        (Cell("-12.5", 1, explanation="sum of Net"), ["-12.5", "sum of Net", "", "", "1.00"]),
        (Cell(None, 0.01), ["not stated", "", "", "", ""]),
        (
            Cell(None, 0.29, withheld="Ohio"),
            ["not stated", 'Check: withheld the guess "Ohio" (confidence 0.29)', "", "", ""],
        ),
        (
            Cell(None, 0, explanation="No summaries."),
            ["not answered", "Check: the question was not answered\nNo summaries.", "", "", ""],
        ),
        (None, ["not asked", "", "", "", ""]),
    ],
)
def test_a_cell_says_what_was_found_and_whether_to_check_it(cell, fields):
    rows = [Row("a.pdf", [cell])]
    assert csv_lines(["Notice?"], rows)[1] == ["a.pdf", "", *fields]
    cells = worksheet(["Notice?"], rows)[2][2:]
    assert [each.value or "" for each in cells] == [*fields[:4], fields[4] and float(fields[4])]
    assert (cells[0].fill.fill_type == "solid") == fields[1].startswith("Check")


def test_a_workbook_keeps_its_header_and_documents_in_view():
    sheet = worksheet(["Who?", "When?"], [Row("a.doc", error="an old Word file")])
    header, row = sheet.values
    assert header[:5] == ("Document", "Problem", "Q1. Who?", "Q1 note", "Q1 quotation")
    assert header[5:8] == ("Q1 place", "Q1 confidence", "Q2. When?")
    assert list(filter(None, row)) == ["a.doc", "an old Word file", "not read", "not read"]
    assert sheet.freeze_panes == "B2"
    assert all(cell.alignment.wrap_text for line in sheet for cell in line)


@pytest.mark.parametrize("text", [*FORMULAS, "a;=1+1", 'a;"=1+1', "#N/A"])
def test_no_text_becomes_a_formula(text):
    sheet = worksheet(*everywhere(text))
    assert sheet["A2"].value == sheet["C2"].value == text.strip()
    assert {cell.data_type for line in sheet for cell in line} == {"s", "n"}
    for separator in ",;":
        lines = csv_lines(*everywhere(text), delimiter=separator)
        assert not [f for line in lines for f in line if f.startswith(tuple("=+-@＝\t\r"))]


def test_control_characters_and_long_texts_are_marked():
    questions, rows = everywhere("a\0b\x1b\ud800\uffff" + "😀" * 40_000)
    shown = f"a�b���{'😀' * 15_994} [cut: 24,006 more characters]"
    assert worksheet(questions, rows)["C2"].value == csv_lines(questions, rows)[1][2] == shown
    assert len(shown.encode("utf-16-le")) // 2 <= 32_767


def test_text_that_excel_would_take_for_an_escape_is_escaped():
    book = zipfile.ZipFile(io.BytesIO(as_xlsx(["Who?"], [Row("a_x0041_b")])))
    assert any(b"a_x005F_x0041_b" in book.read(name) for name in book.namelist())
