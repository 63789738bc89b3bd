"""What all formats have in common: the same blocks, places, and exact offsets."""

import html
import tempfile
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from files import read_aloud, regions_of, saved, write_pdf, write_sheet, write_slides, write_word
from support import EchoReader
from zoomqa import Document, EvidenceSelector, Index, ZoomQA, read_documents
from zoomqa.documents import formats
from zoomqa.documents.formats import Format
from zoomqa.documents.showing.shown import Shown
from zoomqa.documents.splitting.passage import Passage

ROWS = [["Model", "Power", "Weight"], ["Heron", "40 W", "3 kg"], ["Tern", "25 W", "2 kg"]]


def pipes(rows):
    return "\n".join("| " + " | ".join(row) + " |" for row in [rows[0], ["---"] * 3, *rows[1:]])


def write_text(path, heading, paragraphs, rows):
    return saved(path, "\n\n".join([f"# {heading}", *paragraphs, pipes(rows)]) + "\n")


def write_rst(path, heading, paragraphs, rows):
    table = "\n".join("   * - " + "\n     - ".join(row) for row in rows)
    parts = [f"{heading}\n{'=' * 80}", *paragraphs, ".. list-table::\n   :header-rows: 1", table]
    return saved(path, "\n\n".join(parts))


def write_html(path, heading, paragraphs, rows):
    table = "".join(f"<tr><td>{'<td>'.join(row)}\n" for row in rows)
    body = "".join(f"<p>{html.escape(paragraph)}\n" for paragraph in paragraphs)
    return saved(path, f"<h1>{heading}</h1>\n{body}<table>{table}</table>")


def write_page(path, heading, paragraphs, rows):
    lines = [(50, 100 + 30 * n, paragraph) for n, paragraph in enumerate(paragraphs)]
    cells = [
        (50 + 150 * c, 400 + 14 * r, t) for r, row in enumerate(rows) for c, t in enumerate(row)
    ]
    return write_pdf(path, [(50, 60, heading, 18), *lines, *cells])


WRITERS = {
    "txt": write_text,
    "md": write_text,
    "rst": write_rst,
    "html": write_html,
    "pdf": write_page,
    "docx": write_word,
    "pptx": write_slides,
}


@pytest.mark.parametrize(
    ("suffix", "place", "page", "line"),
    [
        ("txt", ":8", None, 8),
        ("md", ":8", None, 8),
        ("rst", ":15", None, 15),
        ("html", ":5", None, 5),
        ("pdf", ", page 1", 1, None),
        ("docx", ", paragraph 5", None, 5),
        ("pptx", ", slide 1", 1, None),
    ],
)
def test_a_row_is_found_with_its_heading_columns_and_place(tmp_path, suffix, place, page, line):
    path = WRITERS[suffix](tmp_path / f"a.{suffix}", "Pumps", ["Both are quiet."], ROWS)
    answer = ZoomQA(reader=EchoReader(), sentences=1).ask("How heavy is the Tern?", path)
    assert answer.answer == "Pumps: Tern in Power is 25 W. Tern in Weight is 2 kg."
    (evidence,) = answer.to_dict()["evidence"]
    where = {"location": f"{path}{place}", "page": page, "line": line, "headings": ["Pumps"]}
    assert evidence.items() >= where.items()


def test_a_passage_from_an_index_is_read_as_its_document_is(location, tmp_path):
    """Markdown has markup, and a page has landmarks. They share an index, which is slow to make."""
    paths = {}
    for suffix, model, word in (("md", "Tern", "Note"), ("html", "Plover", "Remark")):
        filler = [f"{word} {n} is **here**." for n in range(12)]
        rows = [*ROWS[:2], [model, "25 W", "2 kg"]]
        path = WRITERS[suffix](tmp_path / f"a.{suffix}", "Pumps", filler, rows)
        paths |= {f"What is the {model}'s weight?": path, f"What is {word} 7?": path}
    Index(location).update(*set(paths.values()))
    qa = ZoomQA(selector="bm25", reader=EchoReader(), sentences=1, index=location)
    for question, path in paths.items():
        named, searched = qa.ask(question, path), qa.ask(question)
        assert searched.answer == named.answer
        places = [
            (e.start, e.text, e.location, e.headings) for e in named.evidence + searched.evidence
        ]
        assert places[0] == places[1]


def test_a_spreadsheet_and_csv_are_tables(tmp_path):
    rows = [["Price list"], ["Date", "May"], *ROWS]
    sheet = write_sheet(tmp_path / "a.xlsx", "Pumps", [[None, *row] for row in rows])
    table = saved(tmp_path / "a.csv", "sep=;\r\n" + "".join(";".join(r) + "\r\n" for r in rows))
    for path in (sheet, table):
        assert read_aloud(path).endswith("Tern in Power is 25 W. Tern in Weight is 2 kg.")
    assert regions_of(sheet)[-1].location == f"{sheet}, Pumps, row 5"


SUBTITLES = """
from zoomqa.documents.formats.writer import Writer

def read(data, name):
    writer = Writer(name)
    for number, line in enumerate(data.decode().splitlines(), start=1):
        if "-->" not in line:
            writer.add("paragraph", line, [(0, f":{number}")])
    return writer.document()
"""


def test_a_format_takes_one_module_and_one_line(tmp_path, monkeypatch):
    saved(tmp_path / "subtitles.py", SUBTITLES)
    monkeypatch.setattr(formats, "__path__", [*formats.__path__, str(tmp_path)])
    monkeypatch.setattr(formats, "FORMATS", (*formats.FORMATS, Format("subtitles", ("srt",))))
    (folder := tmp_path / "films").mkdir()
    path = saved(folder / "a.srt", "00:01 --> 00:03\nThe dam has burst.\n")
    (region,) = regions_of(folder)
    assert (region.text, region.location) == ("The dam has burst.", f"{path}:2")


def test_a_new_text_format_is_decoded_as_its_attachment_says(tmp_path, monkeypatch):
    notes = Format("markdown", ("notes",), is_text=True)
    monkeypatch.setattr(formats, "FORMATS", (*formats.FORMATS, notes))
    message = EmailMessage()
    message.add_attachment("Плотина **цела**.", filename="a.notes", charset="koi8-r")
    assert regions_of(saved(tmp_path / "a.eml", message.as_bytes()))[-1].plain == "Плотина цела."


def assert_exact(document, regions):
    edges = [edge for region in regions for edge in (region.start, region.end)]
    assert edges == sorted(edges)
    for region in regions:
        assert document.text[region.start : region.end] == region.text
        assert (
            " ".join(Shown(region.text, region.start, region.markup).text.split()) == region.plain
        )


WORDS = st.text("abcéñZ", min_size=1, max_size=8) | st.sampled_from(["40", "3.5", "R&D", "a<b"])
SENTENCES = st.lists(WORDS, min_size=1, max_size=6).map(lambda words: f"It {' '.join(words)} ran.")
PARAGRAPHS = st.lists(
    st.lists(SENTENCES, min_size=1, max_size=2).map(" ".join), min_size=1, max_size=4
)


@pytest.mark.parametrize("suffix", [*WRITERS, "xlsx", "csv"])
@settings(max_examples=8)
@given(paragraphs=PARAGRAPHS)
def test_offsets_are_exact_and_no_word_is_lost(suffix, paragraphs):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"a.{suffix}")
        rows = [["Name", "Note"], *(["A", paragraph] for paragraph in paragraphs)]
        if suffix == "xlsx":
            write_sheet(path, "Notes", rows)
        elif suffix == "csv":
            saved(path, "\n".join(map(",".join, rows)))
        else:
            WRITERS[suffix](path, "Pumps", paragraphs, ROWS)
        (document,) = read_documents(path)
    regions = Passage.whole(document).regions()
    assert_exact(document, regions)
    shown = " ".join(region.plain for region in regions)
    assert all(paragraph in shown for paragraph in paragraphs)


MARKUP = [
    *[
        "Word",
        "word",
        " ",
        " ",
        ". ",
        "\n",
        "\n\n",
        "\r\n",
        "\t",
        "é",
        "🦊",
        "\xad",
        "。",
        "1. ",
        "- ",
    ],
    *["# ", "**", "*", "`", "``", "```\n", "~~", "[", "](u.v)", "&amp;", "&eacute;", "\\_", "> "],
    *[
        "| a | b |\n",
        "|---|---|\n",
        "<!--",
        "-->",
        "<p>",
        "<td>",
        "<table>",
        "<tr>",
        "<sup>",
        "<b>",
    ],
    *["====\n", "::\n\n  ", ".. note:: ", ":ref:`a <b>`", "    ", '"', ",", "x" * 700],
]


@pytest.mark.parametrize("suffix", ["txt", "md", "rst"])
@pytest.mark.parametrize("chunk_words", [0, 3])
@given(st.lists(st.sampled_from(MARKUP), max_size=40).map("".join))
def test_offsets_are_exact_in_any_markup(suffix, chunk_words, text):
    document = Document(f"a.{suffix}", text)
    regions = Passage.whole(document).regions(chunk_words)
    assert_exact(document, regions)


def test_an_edited_document_is_not_read_by_its_old_structure(tmp_path):
    (document,) = read_documents(saved(tmp_path / "a.md", "Tom **ran** home."))
    edited = Document(document.id, "Rain fell. Ann sat down.", structure=document.structure)
    assert [e.text for e in EvidenceSelector().select("Who sat?", edited)][-1] == "Ann sat down."
