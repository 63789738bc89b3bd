"""Headers, merged cells, and several tables on a sheet."""
# ruff: noqa: E501

import openpyxl
import pytest
from openpyxl.styles import Font

from files import regions_of, saved
from zoomqa.documents.showing.excerpts import line_of


def sheet_of(path, sketch, merges=""):
    """Rows are parted by "/", and one that begins with "*" is bold."""
    book = openpyxl.Workbook()
    for number, row in enumerate(sketch.split("/"), start=1):
        for column, text in enumerate(row.lstrip("*").split(","), start=1):
            cell = book.active.cell(number, column, int(text) if text.isdigit() else text or None)
            cell.font = Font(bold=row.startswith("*"))
    for area in merges.split():
        book.active.merge_cells(area)
    book.save(path)
    return path


def last_row(path):
    *_, row = (region for region in regions_of(path) if region.block.kind == "row")
    return " > ".join([*row.block.headings[1:], line_of(row).removeprefix("- ")])


@pytest.mark.parametrize(
    ("sketch", "expected"),
    [
        ("Van,Seats/Heron,3/Stork,6//Driver,Age/Mabel,52", "Driver: Mabel; Age: 52"),
        ("*Van,Seats/Heron,3/Stork,6/*Driver,Age/Mabel,52", "Driver: Mabel; Age: 52"),
        ("Team,Lead,Aide/Dock,Ines,Al//Job,Payer,Judge/Pier,Olu,Mo", "Job: Pier; Payer: Olu; Judge: Mo"),
        ("Area,2023,2024/North,4,5//Part,2025,2026/Nail,8,3", "Part: Nail; 2025: 8; 2026: 3"),
        ("Size,38,40,42/Hip,96,99,104//Shoe,6,7,8/Sole,24,25,27", "Sole; Shoe 6: 24; Shoe 7: 25; Shoe 8: 27"),
        ("Old/Item,Fee/Nail,3//New/Item,Fee/Nail,5//No tax.", "New > Item: Nail; Fee: 5"),
        ("Old/Item,Fee/Nail,3//Van,Seats/Heron,5", "Van: Heron; Seats: 5"),
        ("Vans,,,Staff//Van,Seats,,Driver,Age/Heron,3,,Mabel,52", "Staff > Driver: Mabel; Age: 52"),
        ("Year,Sales,,Year,Cost/2023,5,,2021,7", "Year: 2021; Cost: 7"),
        # Empty rows and columns that only space one table out.
        ("Item,Q1,Q2,,Q3,Q4/Rent,5,9,,2,4", "Item: Rent; Q1: 5; Q2: 9; Q3: 2; Q4: 4"),
        ("*Item,May//In/Sales,50//Out/Rent,2000/Fuel,tbc//*Total,60", "Item: Total; May: 60"),
        ("Name,Team,Desk/Ann,Dock,D4//Cy,Dock,E1/Di,Mill,F2", "Name: Di; Team: Mill; Desk: F2"),
        ("*Size,7,3/Hip,6,4", "Hip; Size 7: 6; Size 3: 4"),
    ],
)  # fmt: skip
def test_a_row_has_the_header_of_its_own_table(tmp_path, sketch, expected):
    assert last_row(sheet_of(tmp_path / "a.xlsx", sketch)) == expected


@pytest.mark.parametrize(
    ("sketch", "merges", "expected"),
    [
        ("Town,Bin,Day/York,Tin,Mon/,Glass", "A2:A3 C2:C3", "Town: York; Bin: Glass; Day: Mon"),
        ("Shop,Mon,Tue/Deli,Shut", "B2:C2", "Shop: Deli; Mon: Shut; Tue: Shut"),
        ("Team,Day/,Lead,Aide/Dock,Ines,Al", "A1:A2 B1:C1", "Team: Dock; Day Lead: Ines; Day Aide: Al"),
        ("Area,Men,,All/,1,2/Ayr,9,5,30", "A1:A2 B1:C1 D1:D2", "Area: Ayr; Men 1: 9; Men 2: 5; All: 30"),
        ("Rates/,Width/Sort,10,20/Low,7,3", "A1:C1 B2:C2", "Rates > Sort: Low; Width 10: 7; Width 20: 3"),
        ("Name,,Bob/Town,,Leeds", "A1:B1 A2:B2 C1:E1 C2:E2", "Town; Leeds"),
    ],
)  # fmt: skip
def test_a_merged_cell_stands_for_all_that_it_covers(tmp_path, sketch, merges, expected):
    assert last_row(sheet_of(tmp_path / "a.xlsx", sketch, merges)) == expected


def test_a_merged_figure_has_its_value_once(tmp_path):
    path = sheet_of(tmp_path / "a.xlsx", "Item,Fee/Nail,3/Bolt", "B2:B3")
    rows = [(region.block.cells, region.block.values) for region in regions_of(path)[1:]]
    assert rows == [(("Nail", "3"), (None, 3)), (("Bolt", "3"), ())]


@pytest.mark.parametrize("suffix", ["csv", "html"])
@pytest.mark.parametrize(
    ("sketch", "expected"),
    [
        ("Size,38,40,42/Hip,96,101,106", "Hip; Size 38: 96; Size 40: 101; Size 42: 106"),
        ("Grade,1,2/Nurse,31000,34500", "Nurse; Grade 1: 31000; Grade 2: 34500"),
        ("Pack,5,20,50/Nails,$4,$14,$30", "Nails; Pack 5: $4; Pack 20: $14; Pack 50: $30"),
        ("Route,12,7,45/Fare,2.5,1.8,3.1", "Fare; Route 12: 2.5; Route 7: 1.8; Route 45: 3.1"),
        ("Kg,1,2,3/10,4,9,7", "Kg: 10; 1: 4; 2: 9; 3: 7"),
        (",31,17/Ayr,20,25", "Ayr; 31: 20; 17: 25"),
        ("Team,Day,,Eve/,A,B,A/Dock,Jo,Al,Mo", "Team: Dock; Day A: Jo; Day B: Al; Eve A: Mo"),
        # These have no header.
        ("Apples,3,7,12/Pears,5,2,9", "Pears; 5; 2; 9"),
        ("Alice,30,50000/Bob,25,42000", "Bob; 25; 42000"),
        ("Sales,$10,$20,$30/Costs,$4,$5,$6", "Costs; $4; $5; $6"),
    ],
)
def test_a_header_may_be_of_numbers_in_any_format(tmp_path, suffix, sketch, expected):
    source = sketch.replace("/", "\n")
    if suffix == "html":
        source = "<table><tr><td>" + source.replace("\n", "<tr><td>").replace(",", "<td>")
    assert last_row(saved(tmp_path / f"a.{suffix}", source)) == expected


def test_a_wide_row_that_is_mostly_empty_keeps_its_last_cell(tmp_path):
    header = "|".join(f"Day {letter}{n}" for letter in "ABC" for n in range(100))
    path = saved(tmp_path / "a.md", f"|Name|{header}|\n|{'-|' * 301}\n|Ann|{'|' * 299}✓|")
    assert last_row(path) == "Name: Ann; Day C99: ✓"
