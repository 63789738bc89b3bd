"""From the SQL that a reader wrote to an exact result, or to the reason that there is none."""

import re
from dataclasses import replace
from decimal import Decimal

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from zoomqa import Document, Index, read_documents
from zoomqa.arithmetic.cells import figure_of
from zoomqa.arithmetic.filters import CalculationError
from zoomqa.arithmetic.schema import Schema
from zoomqa.arithmetic.solving import solved
from zoomqa.arithmetic.sql import parse
from zoomqa.arithmetic.table import tables_of
from zoomqa.documents.splitting.passage import Passage

SPEND = """| Vendor | Team | Paid | Units | Amount |
|-|-|-|-|-|
| Kestrel | IT | 25/01/2025 | 2 | $1,200.50 |
| Marlow | Events | 03/02/2025 | 1 | $300 |
| Total | IT | 04/03/2025 | 3 | $80 |
| Kestrel | HR | 14/03/2025 | 1 | ($100) |
| Quill | Events | | 4 | n/a |
| **Total** | | | 11 | $1,480.50 |
"""


def solve(document, sql, question=None):
    """By default the question is one that asks for the values in `sql`."""
    question = question or " ".join(re.findall(r"'(.*?)'", sql) + re.findall(r"\d+", sql)).lower()
    document = Document("a.md", document) if isinstance(document, str) else document
    (table,) = tables_of(Passage.whole(document))
    schema = Schema(table, question)
    return solved(parse(sql, schema.columns), schema)


def table(*rows, header="Item | Cost"):
    rule = " | ".join("-" * len(header.split("|")))
    return "".join(f"| {row} |\n" for row in (header, rule, *rows))


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT SUM(amount) FROM t", "$1,480.50"),
        ("SELECT SUM(amount) AS s FROM t WHERE LOWER(team) = 'it';", "$1,280.50"),
        ("SELECT SUM(units * amount) FROM t WHERE team != 'IT'", "$200"),
        ("SELECT AVG(units) FROM t WHERE team IN ('IT', 'HR') OR vendor = 'Quill'", "2.5"),
        ("SELECT COUNT(*) FROM t", "5"),
        ("SELECT COUNT(*) WHERE amount > 1,000", "1"),
        ("SELECT COUNT(DISTINCT vendor) FROM t", "4"),
        ("SELECT COUNT(*) FROM t WHERE amount > 5000", "0"),
        ("SELECT COUNT(*) FROM t WHERE paid IS NULL", "1"),
        ("SELECT COUNT(*) FROM t WHERE paid IS NOT NULL AND vendor NOT LIKE 'k%'", "2"),
        ("SELECT COUNT(*) FROM t WHERE team NOT IN ('IT', 'HR')", "2"),
        ("SELECT SUM(units) FROM t WHERE paid LIKE '2025-03%'", "4"),
        ("SELECT SUM(units) FROM t WHERE paid BETWEEN '2025-01-01' AND '2025-02'", "3"),
        ("SELECT MIN(amount) FROM t", "($100) (Kestrel)"),
        ("SELECT MAX(paid) FROM t", "14/03/2025 (Kestrel)"),
        ("SELECT vendor FROM t ORDER BY amount DESC LIMIT 1", "Kestrel ($1,200.50)"),
        ("SELECT vendor FROM t ORDER BY units LIMIT 1", "Kestrel (1); Marlow (1)"),
        ("SELECT team, SUM(units) n FROM t GROUP BY team ORDER BY n LIMIT 1", "HR (1)"),
        ("SELECT team, COUNT(*) FROM t GROUP BY team", "IT (2); Events (2); HR (1)"),
    ],
)
def test_each_operation_leaves_out_the_total_row_but_not_a_vendor_of_that_name(sql, expected):
    assert solve(SPEND, sql).text == expected


def test_it_says_what_it_did():
    solution = solve(SPEND, "SELECT SUM(amount) FROM t WHERE team = 'Events'")
    assert solution.explanation == (
        "sum of Amount where Team is Events: 2 rows; 1 of them with no figure"
    )
    assert [region.location for region in solution.table.regions(solution.rows)] == ["a.md:4"]


def test_what_only_looks_something_up_is_no_calculation():
    assert solve(SPEND, "SELECT amount FROM t WHERE vendor = 'Marlow'") is None


@pytest.mark.parametrize(
    "sql",
    [
        "DROP TABLE t",
        "SELECT SUM(amount) FROM t; DELETE FROM t",
        "SELECT load_extension('x') FROM t",
        "SELECT SUM(amount) / 2 FROM t",
        "SELECT SUM(amount) FROM t JOIN u ON 1",
        "SELECT SUM(amount) FROM t WHERE team = 'Legal'",
        "SELECT SUM(amount) FROM t WHERE team = 'IT' AND units > 1 OR units = 4",
        "SELECT SUM(mileage) FROM t",
        "SELECT SUM(vendor) FROM t",
        "SELECT team FROM t GROUP BY team HAVING COUNT(*) > 1",
        "SELECT vendor FROM t ORDER BY amount LIMIT 1 OFFSET 1",
        "SELECT amount FROM t WHERE team = 'IT'",
        "It is 42",
        "",
    ],
)
def test_anything_outside_the_closed_set_is_refused(sql):
    with pytest.raises(CalculationError):
        solve(SPEND, sql)


@pytest.mark.parametrize(
    ("question", "where"),
    [
        ("How much did IT spend?", ""),
        ("How much did Legal spend?", ""),
        ("What did we spend in 2024?", ""),
        ("What does it come to?", "WHERE units > 1"),
    ],
)
def test_a_condition_too_few_or_too_many_is_noticed(question, where):
    with pytest.raises(CalculationError, match="not clear which rows"):
        solve(SPEND, f"SELECT SUM(amount) FROM t {where}", question)
    assert solve(SPEND, "SELECT SUM(amount) FROM t", "What does it come to?")


def test_zeros_are_left_out_of_an_average_only_if_that_was_asked():
    document, sql = table("a | 0", "b | 4", "c | 8"), "SELECT {} FROM t WHERE cost > 0"
    for operation in ("AVG(cost)", "MIN(cost)"):
        with pytest.raises(CalculationError, match="rows with 0"):
            solve(document, sql.format(operation), "what is the cost of an item?")
    assert solve(document, sql.format("AVG(cost)"), "average cost, without zeros?").text == "6"
    assert solve(document, sql.format("COUNT(*)"), "how many have a cost?").text == "2"


def test_rows_are_chosen_by_a_word_of_their_cells_or_in_spite_of_a_typing_error():
    rows = [f"{kind} {n} | 1" for kind in ("Acquistion taxi", "hotel") for n in range(6)]
    question = "what do taxis come to?"
    assert solve(table(*rows), "SELECT SUM(cost) FROM t WHERE item = 'taxi'", question).text == "6"
    with pytest.raises(CalculationError, match="taxi"):
        solve(table(*rows), "SELECT SUM(cost) FROM t", question)
    sql = "SELECT SUM(cost) FROM t WHERE item = 'Acquisition taxi 2'"
    assert solve(table(*rows), sql, question).rows == [2]


@pytest.mark.parametrize(
    ("costs", "expected"),
    [
        (["1.200,50 €", "3,25 €"], "1.203,75 €"),
        (["1 200", "3 400"], "4,600"),
        (["1,20,000", "5"], "120,005"),
        (["$1.5m", "$250k"], "$1,750,000"),
        (["2 kg", "1.5 kg"], "3.5 kg"),
        (["1 day", "3 days"], "4 days"),
        (["7:30", "1:45"], "9:15"),
        (["0.1", "0.2", "−0.05"], "0.25"),
        (["CHF 1'200", "CHF 50"], "CHF 1,250"),
        (["2x 500.00 USD", "80.00 USD"], "1,080.00 USD"),
        (["5", "6", "2 x 3 m"], "is not a number"),
        (["$5", "€5"], "mixes"),
        (["5", "6", "about 7"], "is not a number"),
        (["5", "6", "7-9"], "is not a number"),
    ],
)
def test_figures_as_people_write_them(costs, expected):
    document = table(*(f"x{n} | {cost}" for n, cost in enumerate(costs)))
    try:
        assert solve(document, "SELECT SUM(cost) FROM t").text == expected
    except CalculationError as error:
        assert expected in str(error)


@given(st.decimals(-(10**12), 10**12, places=2), st.sampled_from(["{:,}", "{}", "£{:,}", "{}%"]))
def test_a_written_number_is_read_back(number, form):
    assert figure_of(form.format(number)).number == Decimal(number)


@pytest.mark.parametrize(
    "rows",
    [
        ["a | 10", "b | 20", "Subtotal | 30", "c | 5", "d | 6", "Sub-total | 11", "TOTAL: | 41"],
        ["Grand total | 41", "a | 30", "b | 11"],
        ["a | 30", "b | 11", " | 41"],
        ["a | 30", "b | 11", "All items | 41", "Average | 20.5"],
        ["Total Wine | 30", "All staff | 11"],
        ["a | 30", "b | 11", "合計 | 41"],
    ],
)
def test_a_tables_own_totals_are_not_counted_again(rows):
    assert solve(table(*rows), "SELECT SUM(cost) FROM t").text == "41"


def test_a_total_that_disagrees_is_pointed_out():
    solution = solve(table("a | 30", "b | 11", "Total | 40"), "SELECT SUM(cost) FROM t")
    assert (solution.text, solution.explanation[-19:]) == ("41", "its own total is 40")


def test_currencies_in_a_column_of_their_own_are_not_added():
    document = table("a | 5 | USD", "b | 6 | EUR", header="Item | Cost | Currency")
    with pytest.raises(CalculationError, match="mixes EUR and USD"):
        solve(document, "SELECT SUM(cost) FROM t")
    assert solve(document, "SELECT SUM(cost) FROM t WHERE currency = 'EUR'").text == "6"


def test_dates_that_can_be_read_in_two_ways_are_not_guessed():
    document = table("a | 03/04/2025 | 1", "b | 04/05/2025 | 2", header="Item | Day | Cost")
    with pytest.raises(CalculationError, match="day or month first"):
        solve(document, "SELECT SUM(cost) FROM t WHERE day LIKE '2025-04%'")
    assert solve(document, "SELECT SUM(cost) FROM t WHERE day LIKE '2025%'").text == "3"


def test_sheets_with_one_header_are_one_table_whose_hidden_decimals_count(tmp_path):
    book = Workbook()
    for name in ("Q1", "Q2"):
        sheet = book.create_sheet(name)
        for row in (["Item", "Cost"], ["a", 1.4], ["b", 1.4]):
            sheet.append(row)
            sheet.cell(sheet.max_row, 2).number_format = "0"
    book.save(tmp_path / "a.xlsx")
    (document,) = read_documents(tmp_path / "a.xlsx")
    solution = solve(document, "SELECT SUM(cost) FROM t")
    assert (solution.text, solution.explanation) == ("6", "sum of Cost: 4 rows, under Q1, Q2")
    assert solve(document, "SELECT SUM(cost) FROM t WHERE section = 'Q2'").text == "3"


@pytest.mark.parametrize("columns", [2, 3, 45])
def test_an_index_gives_the_same_rows_though_it_keeps_long_ones_in_pieces(tmp_path, columns):
    long = "A note that goes on for a while. " * 40
    header = ",".join(["Name", *(f"Field {n}" for n in range(1, columns))])
    rows = [",".join(["Ann", *["7"] * (columns - 2), f"{long}End {n}."]) for n in range(6)]
    (tmp_path / "a.csv").write_text("\n".join([header, *rows]))
    (document,) = read_documents(tmp_path / "a.csv")
    Index(tmp_path / "index").update(document)
    (kept,) = Index(tmp_path / "index").text_of(document.id)
    own, indexed = (tables_of(each)[0].columns for each in (Passage.whole(document), kept))
    assert len(kept.structure.blocks) > 7
    assert [(c.name, c.cells) for c in indexed] == [(c.name, c.cells) for c in own]


def outcome(document, sql, question=None):
    try:
        return solve(document, f"SELECT {sql}", question).text
    except CalculationError as error:
        return f"refused: {error}"


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("""SUM("Units") FROM t WHERE team = "Events" """, "5"),
        ("SUM(units) FROM t WHERE strftime('%m', paid) = '03'", "4"),
        ("SUM(units) FROM t WHERE strftime('%Y-%m', paid) = '2025-03'", "4"),
        ("SUM(units) FROM t WHERE YEAR(paid) = 2025 AND MONTH(paid) < 3", "3"),
        ("SUM(units) FROM t WHERE EXTRACT(MONTH FROM paid) IN (1, 2)", "3"),
        ("SUM(units) FROM t WHERE DATE(paid) > '2025-2-3'", "4"),
        ("SUM(units) FROM t WHERE paid LIKE '2025-03-__'", "4"),
        ("MONTH(paid) m, SUM(units) FROM t GROUP BY m ORDER BY 2 DESC LIMIT 1", "03 (4)"),
        ("vendor FROM t WHERE amount = (SELECT MAX(amount) FROM t)", "Kestrel ($1,200.50)"),
        ("COUNT(amount) FROM t", "4"),
        ("vendor FROM t WHERE team = 'IT' AND units = (SELECT MAX(units) FROM t)", "refused"),
        ("SUM(units) FROM t WHERE paid > '01-02-2025'", "refused"),
        ("SUM(units) FROM t WHERE paid > DATE('2025-01-01', '+2 months')", "refused"),
        ("COUNT(*) FROM t WHERE paid LIKE '03%'", "refused"),
        ("COUNT(*) FROM t WHERE paid > ''", "refused"),
        ("team, COUNT(*) FROM t GROUP BY ALL", "refused"),
        ("AVG(units) FROM t GROUP BY team ORDER BY SUM(units) LIMIT 1", "refused"),
        ("vendor FROM t ORDER BY amount FETCH FIRST 1 ROWS ONLY", "refused"),
    ],
)
def test_other_ways_of_writing_a_query(sql, expected):
    assert outcome(SPEND, sql, "events" * ("Events" in sql)).partition(":")[0] == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["| Subtotal | 300", "| VAT 20% | 60", "| Total | 360"], "300 before VAT 20%; 360 after"),
        (["Net | | 300", "Discount | | -30", "Due | | 270"], "300 before Discount; 270 after"),
        (["Total | | 300", "VAT | | 60"], "300 before VAT"),
        (["Full year | | 300"], "300"),
        (["| Total |"], "300"),
        (["Note: | prices are rounded |"], "300"),
    ],
)
def test_what_stands_under_the_items_is_not_one_of_them(rows, expected):
    document = table("a | x | 100", "b | y | 200", *rows, header="Item | Kind | Cost")
    assert outcome(document, "SUM(cost) FROM t") == expected
    assert outcome(document, "COUNT(*) FROM t") == "2"


@pytest.mark.parametrize(
    ("rows", "sql", "expected"),
    [
        (["IT|x|9", "IT|Subtotal|9", "HR|y|2"], "SUM(c) FROM t", "11"),
        (["p|x|101", "q|x|20", "r|x|3", "Company|x|124"], "SUM(c) FROM t", "124"),
        (["p|2|10", "q|1|20", "|Subtotal|30", "|VAT 20%|6"], "SUM(b) FROM t", "3"),
        (["Grand total||41", "Tax||30", "Shipping||11"], "SUM(c) FROM t", "41"),
        (["Year 1||10", "Year 2||20", "Year 3||30"], "SUM(c) FROM t", "60"),
        (["p|1|100", "q|3|200", "Total|2|300"], "SUM(c) FROM t", "300"),
        (["p|x|1.200", "q|x|950"], "SUM(c) FROM t", "2.150"),
        (["p|x|1.200,5", "q|x|3,5"], "COUNT(*) FROM t WHERE c > '1.000'", "1"),
        (["p|10%|$50", "q|50%|$10"], "SUM(b * c) FROM t", "$10"),
        (["p|1:30|$10", "q|0:30|$20"], "SUM(b * c) FROM t", "$25"),
        (["p|9:30|1", "q|0:30|2"], "SUM(c) FROM t WHERE b > 8", "1"),
        (["p|007|1", "q|7|2"], "SUM(c) FROM t WHERE b = '007'", "1"),
        (["p|Yes|1", "q|Y|2", "r|No|4"], "SUM(c) FROM t WHERE b = TRUE", "3"),
        (["p|Paid|1", "q|Unpaid|2", "r|Not paid|4"], "SUM(c) FROM t WHERE b LIKE '%paid%'", "1"),
        (["2023|x|1", "2024|x|2", "2025|x|4", "Total||7"], "SUM(c) FROM t WHERE a > 2023", "6"),
        (["p|Yes|1", "q|No|2"], "COUNT(b) FROM t", "refused"),
        (["p|7:30|1", "q|8|2"], "SUM(b) FROM t", "refused"),
        (["IT|x|1", "|y|2", "HR|z|4", "|w|8"], "SUM(c) FROM t WHERE a = 'HR'", "refused"),
    ],
)
def test_columns_as_offices_keep_them(rows, sql, expected):
    assert outcome(table(*rows, header="A | B | C"), sql).partition(":")[0] == expected


@pytest.mark.parametrize(
    ("question", "where"),
    [
        ("How much did Legal spend in 2025?", "WHERE paid LIKE '2025%'"),
        ("How much did IT spend?", "WHERE team = 'HR'"),
        ("what did we spend in march?", ""),
        ("What do the bills above $100 come to?", ""),
    ],
)
def test_a_name_a_month_or_a_limit_that_the_filter_misses_is_noticed(question, where):
    assert "not clear which rows" in outcome(SPEND, f"SUM(amount) FROM t {where}", question)


def test_a_column_of_totals_or_of_percentages_is_not_misread():
    document = table("p|1|2|3|5%", "q|3|4|7|20%", header="Item | Q1 | Q2 | Total | Rate")
    assert "already" in outcome(document, "SUM(q1 + q2 + total) FROM t")
    assert "refused" in outcome(document, "COUNT(*) FROM t WHERE rate > 0.15", "how many top 15%?")


def test_a_dash_that_a_sheet_shows_for_zero_is_zero():
    assert (figure_of("$-", 0.0).number, figure_of("-")) == (0, None)


def test_a_figure_that_is_merged_over_two_rows_is_not_added_twice(tmp_path):
    book = Workbook()
    for row in (["Item", "Team", "Cost"], ["a", "IT", 10], ["b", "IT"], ["c", "HR", 4]):
        book.active.append(row)
    book.active.merge_cells("C2:C3")
    book.save(tmp_path / "a.xlsx")
    (document,) = read_documents(tmp_path / "a.xlsx")
    assert "merged" in outcome(document, "SUM(cost) FROM t")


def test_an_index_that_lacks_the_merged_figures_gains_them_at_its_next_update(tmp_path):
    rows = "<tr><th>Item<th>Team<th>Cost<tr><td>a<td>IT<td rowspan=2>10<tr><td>b<td>IT"
    (tmp_path / "a.html").write_text(f"<table>{rows}<tr><td>c<td>HR<td>4</table>")
    (document,) = read_documents(tmp_path / "a.html")
    blocks = tuple(replace(block, merged=()) for block in document.structure.blocks)
    index = Index(tmp_path / "index")
    index.update(replace(document, structure=replace(document.structure, blocks=blocks)))
    assert index.update(document).replaced == 1
    assert "merged" in outcome(index.document(document.id), "SUM(cost)")
    assert index.update(document).unchanged == 1


@pytest.mark.parametrize("name", ["a.html", "a.md", "a.docx"])
@pytest.mark.parametrize("is_merged", [True, False])
def test_a_merged_figure_is_told_from_two_equal_ones_in_any_format(tmp_path, name, is_merged):
    rows = [["Item", "Team", "Cost"], ["a", "IT", "10"], ["b", "IT", "10"], ["c", "HR", "4"]]
    if name == "a.docx":
        grid = (word := docx.Document()).add_table(4, 3)
        if is_merged:
            rows[2].pop()
            grid.cell(1, 2).merge(grid.cell(2, 2))
        for row, texts in zip(grid.rows, rows, strict=True):
            for cell, text in zip(row.cells, texts, strict=False):
                cell.text = text
        word.save(tmp_path / name)
    else:
        html = "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows)
        if is_merged:
            html = html.replace("<td>10", "<td rowspan=2>10", 1).replace("<td>10", "")
        (tmp_path / name).write_text(f"<table>{html}</table>")
    (document,) = read_documents(tmp_path / name)
    Index(tmp_path / "index").update(document)
    expected = "refused: 10 in Cost is merged over several rows" if is_merged else "24"
    for each in (document, Index(tmp_path / "index").document(document.id)):
        assert outcome(each, "SUM(cost)") == expected


def test_one_of_a_series_of_columns_has_to_be_named():
    document = table("a | 1 | 9", "b | 2 | 8", header="Item | Q1 | Q2")
    with pytest.raises(CalculationError, match="only Q1"):
        solve(document, "SELECT MAX(q1) FROM t", "what is the highest figure?")
    assert solve(document, "SELECT MAX(q1) FROM t", "what is the highest in q1?").text == "2 (b)"


def test_a_list_of_every_value_is_no_filter():
    sql = "SELECT SUM(units) FROM t WHERE team IN ('IT', 'HR', 'Events')"
    assert solve(SPEND, sql, "what do the units come to?").text == "11"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["a|10", "|10", "b|5", "c|6", "|11"], "21"),
        (["a|10", "|10", "b|5", "|5", "|15"], "15"),
        (["a|1", "b|2", "c|3", "d|1", "e|2", "f|3"], "12"),
        (["a|10", "|7", "b|5", "|9"], "31"),
        (["a|10", "|10", "b|5"], "refused"),
        (["a|10", "|20", "|30", "b|5"], "refused"),
        (["a|30", "b|11", "|40"], "refused"),
        (["a|10", "b|25", "IT|35", "c|12", "HR|12"], "refused"),
        (["IT|35", "a|10", "b|25", "HR|12", "c|12", "Total|47"], "refused"),
    ],
)
def test_subtotals_that_no_label_marks(rows, expected):
    assert outcome(table(*rows), "SUM(cost) FROM t").partition(":")[0] == expected


@pytest.mark.parametrize(
    ("above", "header", "below", "expected"),
    [
        ("# Costs (in thousands)", "Item | Cost", "", "30 (in thousands)"),
        ("All figures in £'000.\n\nUnaudited.", "Item | Cost", "", "30 (in £'000)"),
        ("", "$ millions | Cost", "", "30 (in $ millions)"),
        ("", "Item | Cost (€m)", "", "30 (in €m)"),
        ("", "Item | Cost", "In Millions of dollars.", "30 (in millions)"),
        ("In thousands, except fees.", "Item | Cost", "", "30 (in thousands, except fees)"),
        ("It is in thousands of homes, and cost $5m or 1'000 €.", "Item | Cost", "", "30"),
        ("Sales are in thousands.\n\n# Costs", "Item | Cost", "", "30"),
    ],
)
def test_a_result_keeps_its_tables_scale(above, header, below, expected):
    document = f"{above}\n\n{table('a | 12', 'b | 18', header=header)}\n{below}"
    assert outcome(document, "SUM(cost_m)" if "€m" in header else "SUM(cost)") == expected
    assert outcome(document, "COUNT(*)") == "2"


def test_a_sheets_scale_is_not_mixed_with_another_or_with_a_limit(tmp_path):
    book = Workbook()
    for name, note in (("Q1", "(in thousands)"), ("Q2", "(in millions)")):
        sheet = book.create_sheet(name)
        for row in ([note], [], ["Item", "Cost", "Rate"], ["a", 3, "5%"], ["b", 4, "7%"]):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    (document,) = read_documents(tmp_path / "a.xlsx")
    assert outcome(document, "SUM(cost) WHERE section = 'Q1'") == "7 (in thousands)"
    assert outcome(document, "AVG(rate)") == "6%"
    assert "mixes in millions and in thousands" in outcome(document, "SUM(cost)")
    document = "In thousands:\n\n" + table("a | 3", "b | 4000")
    assert "whether 3500 is in thousands" in outcome(document, "COUNT(*) WHERE cost > 3500")


@pytest.mark.parametrize(
    ("items", "test", "expected"),
    [
        (["C", "C++ 17", "C#"], "= 'C++'", "2"),
        (["C", "C++", "C#"], "LIKE '%C%'", "1"),
        (["C", "Go", "C#"], "= 'C++'", "refused"),
        (["C++", "Go", "C#"], "= 'C'", "refused"),
        (["IT desk", "Audit", "Facilities"], "LIKE '%IT%'", "1"),
        (["Female", "Other", "Female"], "LIKE '%male%'", "refused"),
        (["Q1 fees", "Q10 fees", "Q1"], "LIKE 'Q1%'", "5"),
        (["LCD-7", "LCD-7TS", "LCD-70"], "LIKE 'LCD-7%'", "3"),
        (["Denied", "Denied.", "Let in"], "= 'Denied'", "3"),
        (["Late", "Urgent,Late", "Late fee"], "= 'Late'", "3"),
    ],
)
def test_a_filter_keeps_to_whole_names(items, test, expected):
    document = table(*(f"{item} | {2**n}" for n, item in enumerate(items)))
    assert outcome(document, f"SUM(cost) WHERE item {test}").partition(":")[0] == expected


def test_a_name_that_differs_by_a_sign_is_not_taken_for_the_one_asked_about():
    sql, question = "SUM(cost) WHERE item = 'C'", "What did C++ cost in all?"
    assert "not clear" in outcome(table("C | 1", "Go | 2"), sql, question)


@pytest.mark.parametrize(
    ("header", "rows", "sql", "expected"),
    [
        ("A|B|2024", ["p|x|1", "A|B|2024", "q|x|2"], "SUM(c_2024)", "3"),
        ("A|B|C", ["p|x|1", "A|B|C", "q|x|2"], "COUNT(*)", "2"),
        ("A|B|C", ["p|x|(1,000)", "q|x|$(20)", "r|x|5-"], "SUM(c)", "-$1,025"),
        ("A|B|C", ["p|x|4", "q|x|", "r|x|2"], "AVG(c)", "3"),
        ("A|B|C", ["p|$1|€2", "q|$3|€5"], "SUM(b + c)", "refused"),
        ("A|B|C", ["p|x|$100", "q|x|¥900"], "COUNT(*) WHERE c > 200", "refused"),
        ("A|B|C", ["p|x|5%", "q|x|0.2"], "COUNT(*) WHERE c > 10", "refused"),
        ("A|B|C", ["p|x|4", "q|x|#REF!", "r|x|2"], "SUM(c)", "refused"),
        ("A|B|C", ["p|x|4", "q|x|[500]", "r|x|2"], "SUM(c)", "refused"),
        ("A|Unit|C", ["p|kg|4", "q|g|200"], "SUM(c)", "refused"),
        ("A|Unit|C", ["p|Sales|4", "q|IT|200"], "SUM(c)", "204"),
    ],
)
def test_repeated_headers_gaps_and_mixed_units(header, rows, sql, expected):
    assert outcome(table(*rows, header=header), sql).partition(":")[0] == expected


@pytest.mark.parametrize(
    ("header", "question", "is_offered"),
    [
        ("Q1 sales | Q2 sales | Q3 sales", "total sales of vans", True),
        ("2023 | 2024 | 2025", "the best year for vans", True),
        ("2023 | 2024 | 2025", "the total of vans", False),
        ("Q1 | Q2 | Q3", "total of vans in the first quarter", False),
        ("Budget | Actual | Forecast", "the total of vans", False),
    ],
)
def test_only_columns_of_one_kind_are_taken_together(header, question, is_offered):
    text = table("Vans | 120 | 310 | 95", "Cars | 75 | 80 | 64", header=f"Item | {header}")
    (own,) = tables_of(Passage.whole(Document("a.md", text)))
    assert bool(Schema(own, question).across) == is_offered
