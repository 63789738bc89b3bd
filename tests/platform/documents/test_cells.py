"""What a workbook's cells show and hold, in each kind of file."""

import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from files import regions_of, write_sheet
from zoomqa import ZoomQAError, read_documents
from zoomqa.causal.recogniser import shipped_recogniser
from zoomqa.documents.formats.number_formats import shown
from zoomqa.documents.formats.sheets import formulas, read_sheets
from zoomqa.documents.formats.sheets.grid import UNKNOWN
from zoomqa.documents.showing.excerpts import line_of
from zoomqa.index.records import document_records, passage_of

# XlsxWriter made depot.xlsx, and LibreOffice saved it as the other two. xlwt made unsaved.xls.
WORKBOOKS = Path(__file__).with_name("workbooks")


def lines(path):
    return [line_of(region) for region in regions_of(path)]


def edited(path, *replacements):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            for old, new in replacements:
                part = part.replace(old.encode(), new.encode())
            archive.writestr(name, part)
    return path


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1.23e-6, "0.00E+00", "1.23E-06"),
        (21340012, "00000\\-0000", "02134-0012"),
        (250, "[$R$-416] #,##0.00", "R$ 250.00"),
        (5, "[$-409]0.00", "5.00"),
        (15, '0"%"', "15%"),
        (3, "0.0 kg", "3.0 kg"),
        (1.005, "0.00", "1.01"),
        (1234567, '0.0,,"M"', "1.2M"),
        (1.75, "# ?/?", "1 3/4"),
        (-5, "General;(General)", "(5)"),
        (0, '0;-0;"nil"', "nil"),
        (-5, "0;;", ""),
        (-1500, '[>=1000]0.0,"K";0', "-1500"),
        (4006381333931, "General", "4006381333931"),
        (41 / 24, "[h]:mm", "41:00"),
        (-0.5, "[h]:mm", "-12:00"),
        (0.0208, "h:mm", "0:29"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (0.00087, "mm:ss.0", "01:15.2"),
        (45931, "dd.mm.yyyy", "01.10.2025"),
        (45931, "[$-409]mmm\\-yy;@", "Oct-25"),
        (45931, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "Wednesday, October 1, 2025"),
        (45931, '[$-411]ggge"年"m"月"', "2025年10月"),
    ],
)
def test_a_number_is_shown_by_its_format(value, code, text):
    assert shown(float(value), code) == text


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_each_kind_of_workbook_reads_alike(suffix, caplog):
    path = WORKBOOKS / f"depot.{suffix}"
    assert lines(path)[1:] == [
        "- Town: York; Crate: Apples; Weight: 18 kg; Share: 18.0%; Due: 1 Oct 2025; "
        "Hours: 37:30; Note: 10 m²",
        "- Town: York; Crate: Pears; Weight: 22 kg; Share: 22.0%; Due: 3 Oct 2025; "
        "Hours: 112:30; Note: 50 μg",
        "Orders close on 14 November.",
    ]
    row = regions_of(path)[2]
    assert row.block.values == (None, None, 22, 0.22, "2025-10-03", 4.6875, None)
    assert (row.location, caplog.text) == (f"{path}, Stock, row 4", "")


def test_a_data_set_keeps_the_rows_that_a_filter_hides():
    ((_, rows),) = read_sheets((WORKBOOKS / "depot.xlsx").read_bytes(), "depot.xlsx")
    assert [cells[1] for _, cells in rows] == ["Crate", "Apples", "Plums", "Pears"]


def test_values_stay_with_their_cells_through_cutting_and_an_index(tmp_path):
    names = [f"Gauge {letter}{n}" for letter in "AB" for n in range(100)]
    path = write_sheet(tmp_path / "a.xlsx", "Flow", [["Site", *names], ["Weir", *range(200)]])
    (document,) = read_documents(path)
    stored = passage_of(
        [json.loads(r.body) for r in document_records(document, shipped_recogniser())]
    )
    pieces = [region.block for region in stored.regions() if region.block.kind == "row"]
    assert all(len(" ".join(piece.columns)) < 300 for piece in pieces)
    pairs = [pair for piece in pieces for pair in zip(piece.columns, piece.values, strict=True)]
    assert [pair for pair in pairs if pair != ("Site", None)] == [
        *zip(names, range(200), strict=True)
    ]


def test_a_strict_workbook_with_dates_from_1904(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"date_1904": True}) as book:
        book.add_worksheet().write_row(0, 0, [44469, 7], book.add_format({"num_format": 14}))
    path = edited(
        tmp_path / "a.xlsx",
        ("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"),
        ("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument"),
        ("><v>7<", ' t="d"><v>2026-01-02T00:00:00Z<'),
    )
    assert lines(path) == ["- 2025-10-01; 2026-01-02"]


def test_a_value_that_its_format_cannot_show_is_named(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active["B2"], book.active["B2"].number_format = 5_000_000, "yyyy"
    book.save(tmp_path / "a.xlsx")
    assert lines(tmp_path / "a.xlsx") == ["5000000"]
    assert "Sheet, B2: values that their format can't show" in caplog.text


def calculated(path, *rows):
    """XlsxWriter saves 0 for each formula that it is given no value for."""
    with xlsxwriter.Workbook(path) as book:
        sheet, hidden = book.add_worksheet(), book.add_worksheet("Old rates")
        hidden.write_column(0, 0, [0.5, 3])
        hidden.hide()
        book.define_name("Rate", "='Old rates'!$A$1")
        for number, (formula, *saved) in enumerate(rows):
            sheet.write(number, 0, "It")
            sheet.write_formula(number, 1, formula, book.add_format({"num_format": "0.0"}), *saved)
    return [region.block.cells[1] for region in regions_of(path)]


def test_formulas_are_calculated_where_the_saved_value_is_a_placeholder(tmp_path, caplog):
    rows = ["=900-640"], ["=B1*Rate"], ["=IFERROR(1/0,SUM('Old rates'!A:A))"], ["=B1+1", 7]
    assert calculated(tmp_path / "a.xlsx", *rows) == ["260.0", "130.0", "3.5", "261.0"]
    assert not caplog.text


def test_what_cannot_be_calculated_is_unknown_and_so_is_all_that_rests_on_it(tmp_path, caplog):
    unknown = ["=FOO(1)"], ["=IFERROR(B1,0)"], ["=COUNT(B1)"], ["=[1]Other!A1"], ["=B5+1"]
    known = ["=FOO(2)", 4], ["=B6*2"]
    spilling = ["='Old rates'!A1:A2*2"]
    expected = [*[UNKNOWN] * 5, "4.0", "8.0", UNKNOWN]
    assert calculated(tmp_path / "a.xlsx", *unknown, *known, spilling) == expected
    assert "Sheet1, B1, B2, B3, B4, B5 and 1 more: formulas with no saved value" in caplog.text


def test_a_calculation_that_is_stopped_gives_no_figure(tmp_path, monkeypatch):
    monkeypatch.setattr(formulas, "LIMITS", formulas.LIMITS._replace(memory=1))
    assert calculated(tmp_path / "a.xlsx", ["=1+1"]) == [UNKNOWN]


def test_a_zero_that_excel_saved_stands(tmp_path):
    calculated(tmp_path / "a.xlsx", ["=FOO(1)"])
    assert lines(edited(tmp_path / "a.xlsx", (' fullCalcOnLoad="1"', ""))) == ["- It; 0.0"]


def test_a_formula_is_shared_down_a_column(tmp_path):
    path = edited(
        write_sheet(tmp_path / "a.xlsx", "Sums", [["a", 7, "=B1*2"], ["b", 4, "=SAME"]]),
        ("<f>B1", '<f t="shared" si="0" ref="C1:C2">B1'),
        ("<f>SAME</f>", '<f t="shared" si="0"/>'),
    )
    assert lines(path) == ["- a; 7; 14", "- b; 4; 8"]


def test_charts_have_the_figures_of_their_cells_and_only_open_notes_are_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("My data")
        cost = {"header": "Cost", "formula": "=[@Qty]*3", "total_function": "sum"}
        columns = [{"header": "Item", "total_string": "All"}, {"header": "Qty"}, cost]
        data = [["Nail", 2], ["Bolt", 4]]
        sheet.add_table("A1:C4", {"columns": columns, "data": data, "total_row": True})
        sheet.write_comment("A2", "Sold loose.", {"visible": True})
        sheet.write_comment("A3", "Secret.")
        chart = book.add_chart({"type": "pie"})
        ranges = {"categories": ["My data", 1, 0, 2, 0], "values": ["My data", 1, 2, 2, 2]}
        chart.add_series({"name": "Spent", **ranges})
        book.add_chartsheet("Pie").set_chart(chart)
    found = lines(tmp_path / "a.xlsx")
    assert found[3:5] == ["- Item: All; Cost: 18", "Sold loose."]
    assert "Bolt; Spent: 12" in found[-1] and "Secret." not in found


def test_what_an_old_workbook_cannot_give_is_named(caplog):
    assert lines(WORKBOOKS / "unsaved.xls") == [f"- Total; {UNKNOWN}"]
    assert "Open note" in lines(WORKBOOKS / "chart.xls")
    assert "My data: left out its charts" in caplog.text


def open_document(path, rows):
    spaces = " ".join(f'xmlns:{name}="{name}"' for name in ("o", "t", "n", "s"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f'<o:document-content {spaces}><o:automatic-styles><n:number-style s:name="N">'
            '<n:number n:decimal-places="1" n:min-integer-digits="1"/><n:text> kg</n:text>'
            '</n:number-style><s:style s:name="C" s:family="table-cell" s:data-style-name="N"/>'
            "</o:automatic-styles>"
            f'<o:body><o:spreadsheet><t:table t:name="S">{rows}</t:table></o:spreadsheet></o:body>'
            "</o:document-content>",
        )
    return path


def test_an_ods_file_of_bare_values_is_formatted_and_its_repeats_are_bounded(tmp_path):
    cells = '<t:table-cell t:style-name="C" o:value-type="float" o:value="3"/>'
    cells += '<t:table-cell t:formula="of:=1+1"/><t:table-cell t:number-columns-repeated="16000"/>'
    filler = '<t:table-row t:number-rows-repeated="1048000">{}</t:table-row>'
    rows = f"<t:table-row>{cells}</t:table-row>" + filler.format("<t:table-cell/>")
    assert lines(open_document(tmp_path / "a.ods", rows)) == [f"- 3.0 kg; {UNKNOWN}"]
    full = filler.format('<t:table-cell t:number-columns-repeated="99" o:value-type="float"/>')
    with pytest.raises(ZoomQAError, match="over the limit of 10,000,000 cells"):
        read_documents(open_document(tmp_path / "a.ods", full))
