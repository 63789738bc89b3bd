import zlib
from pathlib import Path

import pytest
from fpdf import FPDF

from files import read_aloud, regions_of, saved, write_pdf
from zoomqa import ZoomQAError, read_documents
from zoomqa.documents.formats import pdf

CASES = Path(__file__).parents[2] / "cases" / "inputs"


def lines(*texts, top=100):
    return [(50, top + 14 * number, text) for number, text in enumerate(texts)]


def raw_pdf(content, *, font="", flate=False):
    stream = b"<</Length %d%s>>stream\n" % (len(content), b"/Filter/FlateDecode" * flate)
    page = (
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<<"
        f"/Type/Font/Subtype/Type1/BaseFont/Helvetica{font}>>>>>>>>"
    )
    half_a_pair = b"1 beginbfchar <58> <D800> endbfchar"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        page.encode(),
        stream + content + b"\nendstream",
        b"<</Length %d>>stream\n%s\nendstream" % (len(half_a_pair), half_a_pair),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, start=1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF"


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("accent-1", "The lens was ground by Renée Lefèvre."),
        ("bold-1", "The lift carries at most 12 people."),
        ("cols-7", "It dried up about a century ago."),
        ("form-1", "Name of the applicant: Nora Quill"),
        ("furn-5", "found a shortfall of 640 pounds in the coal account."),
        ("furn-3", "the dam had failed because the spillway was blocked by fallen trees."),
        ("spaces-4", "The pump was repaired by Edith Crane on Monday."),
        ("sup-4", "The culture holds 10⁸ cells."),
    ],
)
def test_sentences_come_out_whole(name, sentence):
    assert any(region.text.endswith(sentence) for region in regions_of(CASES / f"{name}.pdf"))


def test_a_hyphen_at_a_lines_end_is_kept_only_if_it_is_the_authors(tmp_path):
    page = lines(
        "A well-known firm sold form-", "aldehyde to a well-", "known maker of COVID-", "19 kits."
    )
    expected = "A well-known firm sold formaldehyde to a well-known maker of COVID-19 kits."
    assert read_aloud(write_pdf(tmp_path / "a.pdf", page)) == expected


def test_running_heads_that_change_by_chapter_stay_out_of_sentences(tmp_path):
    heads = ["Pumps", "Pumps", "Pumps", "Valves"]
    texts = ["The seal is made of", "rubber and lasts for", "ten years unless it is", "left dry."]
    pages = [
        [(50, 40, f"Chapter: {head}"), (500, 40, str(number)), *lines(text)]
        for number, (head, text) in enumerate(zip(heads, texts, strict=True), start=11)
    ]
    assert regions_of(write_pdf(tmp_path / "a.pdf", *pages))[0].text == " ".join(texts)


def test_a_footnote_waits_for_the_sentence_that_it_interrupts(tmp_path):
    first = [
        *lines("The board met in the old town hall and agreed to"),
        (50, 780, "1 See annex.", 8),
    ]
    path = write_pdf(tmp_path / "a.pdf", first, lines("buy nine buses."))
    assert read_aloud(path).endswith("agreed to buy nine buses. 1 See annex.")


def test_headings_come_from_the_fonts_or_the_outline(tmp_path):
    page = [
        (50, 60, "Manual", 20),
        (50, 100, "Cleaning", 14),
        *lines("Wipe the case with a dry cloth once a week.", top=120),
        (50, 160, "Filters", 11, "helvetica-B"),
        *lines("Rinse the filter under a tap, then run:", top=180),
        (70, 194, "pump --flush", 11, "courier"),
        (50, 240, "2 Storage"),
        *lines("Keep it in a dry and cool place.", top=260),
    ]
    *_, code, last = regions_of(write_pdf(tmp_path / "a.pdf", page))
    headings = {r.text: r.block.headings for r in regions_of(tmp_path / "a.pdf")}
    assert headings["pump --flush"] == ("Manual", "Cleaning", "Filters")
    assert (code.text, last.block.headings[-1]) == ("2 Storage", "Filters")
    *_, code, last = regions_of(write_pdf(tmp_path / "b.pdf", page, bookmarks=["2 Storage"]))
    assert (code.block.kind, last.block.headings) == ("code", ("2 Storage",))


def test_a_table_keeps_its_wrapped_cells_and_its_header_over_a_page(tmp_path):
    def table(*rows):
        cells = ((c, r, text) for r, row in enumerate(rows) for c, text in enumerate(row) if text)
        return [(50 + 150 * column, 100 + 14 * row, text) for column, row, text in cells]

    header = ["Code", "Meaning", "Action"]
    first = table(header, ["E1", "Door is", "Shut it"], ["", "left open", ""])
    context = read_aloud(write_pdf(tmp_path / "a.pdf", first, table(header, ["E2", "Dry", "Fill"])))
    assert "E1 in Meaning is Door is left open." in context
    assert context.endswith("E2 in Meaning is Dry. E2 in Action is Fill.")


def test_the_letters_of_a_ligature_are_not_taken_for_overprinting(tmp_path):
    ligature = "/Encoding<</Differences[88/ff]>>"
    path = saved(tmp_path / "a.pdf", raw_pdf(b"BT/F 11 Tf 50 700 Td(An oXer.)Tj ET", font=ligature))
    assert read_aloud(path) == "An offer."


def test_half_a_surrogate_pair_is_replaced(tmp_path):
    data = raw_pdf(b"BT/F 11 Tf 50 700 Td(An X here.)Tj ET", font="/ToUnicode 5 0 R")
    assert read_aloud(saved(tmp_path / "a.pdf", data)) == "An \ufffd here."


def test_a_page_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_MEMORY", 100 << 20)
    content = zlib.compress(b"BT/F 11 Tf(Hi.)Tj ET" + b" " * (120 << 20), 1)
    with pytest.raises(ZoomQAError, match="over the limit of 100 MiB"):
        read_documents(saved(tmp_path / "a.pdf", raw_pdf(content, flate=True)))


def test_a_ruled_table_is_read_by_its_rules(tmp_path):
    rows = [
        ["Plan", "Monthly fee", "Notes"],
        ["Team plus", "120", "Support by telephone on every working day. No audit."],
        ["Enterprise", "", "A manager"],
    ]
    document = FPDF(unit="pt")
    document.add_page()
    document.set_font("helvetica", size=11)
    with document.table(rows, width=230, col_widths=(58, 68, 104), padding=1):
        pass
    document.output(str(tmp_path / "a.pdf"))
    assert [region.block.cells for region in regions_of(tmp_path / "a.pdf")] == [*map(tuple, rows)]


def test_wide_letters_and_a_list_without_bullets(tmp_path):
    content = b"BT/F 11 Tf 3 Tc 50 700 Td(YOU NEED:)Tj 0 Tc 20 -20 Td(nails)Tj 0 -13 Td(glue)Tj ET"
    assert read_aloud(saved(tmp_path / "a.pdf", raw_pdf(content))) == "YOU NEED: nails, glue."
