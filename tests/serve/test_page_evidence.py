"""What the page shows for an answer to be checked: tables, printed pages and long documents."""

import pypdfium2
import pytest

from browsing import altering, answer_to, expect, press, upload
from files import saved, write_pdf, write_sheet

A4 = 595.28, 841.89


def supported_by(page, server, path, is_wanted, **changes):
    """The answer rests on the blocks that are wanted, whatever the small reader makes of them."""
    extracted = server.upload(path).json()
    spans = [(b["start"], b["end"]) for b in extracted["blocks"] if is_wanted(b)]
    common = {"document_id": path.name, "location": path.name, "score": 1, "supports": True}
    evidence = [common | {"start": a, "end": b, "text": extracted["text"][a:b]} for a, b in spans]
    altering(page, evidence=evidence, confidence=1, span=None, **changes)
    upload(page, path)
    answer_to(page, "What is it?")


def test_a_header_of_two_rows_stands_over_its_own_columns(page, tmp_path):
    header = "<tr><th rowspan=2>Team<th colspan=2>North<th colspan=2>South<tr>"
    rows = "<th>Plan<th>Actual" * 2 + "<tr><td>IT<td>1<td>2<td>3<td>4<tr><td colspan=5>"
    upload(page, saved(tmp_path / "a.html", f"<table>{header}{rows}</table>"))
    names = ["Team", "North Plan", "North Actual", "South Plan", "South Actual"]
    expect(page.locator("#evidence th")).to_have_text(names)
    expect(page.locator("#evidence td")).to_have_text(["IT", "1", "2", "3", "4"])


def test_a_wide_sheet_opens_at_the_answers_cell_with_its_header_and_label(phone, server, tmp_path):
    rows = [[f"Shop {r}", *(1000 * r + c for c in range(30))] for r in range(10, 70)]
    header = ["Shop", *(f"Week {c}" for c in range(30))]
    sheet = write_sheet(tmp_path / "a.xlsx", "Sales", [header, *rows])
    supported_by(phone, server, sheet, lambda b: b["cells"][:1] == ["Shop 50"], answer="50025")
    phone.locator(".step").first.click()
    expect(phone.locator(".excerpt")).to_contain_text("Shop: Shop 50 · Week 25: 50025 · Week 0:")
    expect(phone.locator("td.answering")).to_have_text("50025")
    for part in ("td.answering", "th:text-is('Week 25')", "tr.current td:first-child"):
        expect(phone.locator(f"#evidence {part}")).to_be_in_viewport(ratio=0.9)
    assert phone.evaluate("document.documentElement.scrollWidth") <= phone.viewport_size["width"]


def test_a_card_that_cites_200_rows_stays_short_and_opens_the_last(page, server, tmp_path):
    rows = [["Item", "Amount"], *([f"Item {n}", n + 1] for n in range(200))]
    sheet = write_sheet(tmp_path / "a.xlsx", "Costs", rows)
    total = {"answer": "20100", "explanation": "sum of Amount: 200 rows"}
    supported_by(page, server, sheet, lambda block: block["kind"] == "row", **total)
    expect(page.locator(".step:visible")).to_have_count(5)
    page.get_by_text("It also rests on (195)").click()
    assert page.locator(".entry").bounding_box()["height"] < 1000
    page.locator(".step").last.click()
    expect(page.locator(".step").last).to_contain_text("Item: Item 199 · Amount: 200")
    expect(page.locator("#evidence tr.current")).to_have_text("Item 199200")
    expect(page.locator("#evidence tr.current")).to_be_in_viewport()


def marked_at(page):
    """The middle of each highlight, as shares of the printed page."""
    expect(page.locator(".printed mark.current")).to_be_in_viewport()
    sheet = page.locator(".printed img").bounding_box()
    boxes = [mark.bounding_box() for mark in page.locator(".printed mark.supports").all()]
    sides = ("x", "width"), ("y", "height")
    return [[(b[at] + b[size] / 2 - sheet[at]) / sheet[size] for at, size in sides] for b in boxes]


def test_a_pdfs_evidence_is_marked_where_it_is_printed(page, server, tmp_path):
    twice = [(50, 100, "North", 20), (50, 130, "The fee is due."), (50, 600, "South", 20)]
    twice += [(50, 630, "The fee is due."), (50, 760, "The tenant shall keep the garden and")]
    pdf = write_pdf(tmp_path / "a.pdf", twice, [(50, 60, "all of its hedges in good order.")])
    supported_by(page, server, pdf, lambda b: b["headings"] == ["South"], answer="due")
    heights = [down * A4[1] for _, down in marked_at(page)]
    assert heights == pytest.approx([627, 757], abs=4)
    press(page, "Next")
    expect(page.get_by_alt_text("Page 2")).to_be_visible()
    expect(page.locator(".printed mark.supports")).to_have_count(1)


def test_the_mark_turns_with_its_page(page, tmp_path):
    pdf = pypdfium2.PdfDocument(write_pdf(tmp_path / "a.pdf", [(50, 100, "Tom won.")]))
    pdf[0].set_rotation(180)
    pdf.save(tmp_path / "turned.pdf")
    upload(page, tmp_path / "turned.pdf")
    answer_to(page, "Who won?")
    ((across, down),) = marked_at(page)
    assert [(1 - across) * A4[0], (1 - down) * A4[1]] == pytest.approx([74, 97], abs=4)


def test_later_marks_nothing_and_an_indexed_row_has_its_columns(page, server):
    table = "| Runner | Time |\n|-|-|\n| Tom | 51 |\n| Ann | 47 |\n\n"
    text = table + "\n\n".join(f"It rained on day {n} of the year." for n in range(800))
    server.post("/v1/documents", {"documents": [{"id": "long.md", "text": text}]})
    try:
        page.get_by_label("the index", exact=True).check()
        press(page, "long.md")
        press(page, "Later")
        expect(page.locator("#evidence")).to_contain_text("day 799")
        expect(page.locator("#evidence mark")).to_have_count(0)
        assert page.evaluate("evidence.scrollTop") > 0
        # Whatever the small reader makes of it: a row gets its columns once it is in view.
        altering(page, answer=None)
        answer_to(page, "What is Ann's time?")
        page.get_by_text("What was read").click()
        expect(page.locator(".excerpt", has_text="Ann")).to_have_text("Runner: Ann · Time: 47")
    finally:
        server.call("DELETE", "/v1/documents", id="long.md")
