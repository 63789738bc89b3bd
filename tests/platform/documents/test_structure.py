"""What a reader is given of marked-up and typed text."""

import pytest

from files import read_aloud, regions_of, saved
from support import EchoReader, write_lines
from zoomqa import Document, EvidenceSelector, Ranking, ZoomQA, read_documents
from zoomqa.documents.showing.context import context_of
from zoomqa.text.regions import MAX_REGION_CHARACTERS

CONTENTS = "- [Use](#use)\n- [Care](#care)\n\n"
SECTIONS = "## Use\n\nPlug it in.\n\n## Care\n\nKeep it dry.\n"
READ = "Use: Plug it in. Care: Keep it dry."


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.md", "**Tern &amp; Sons**, [ours](http://a.b/c. 'x').", "Tern & Sons, ours."),
        ("a.md", "Use dry\\_run, ~~not this~~ `a*b` <!-- x -->now.", "Use dry_run, a*b now."),
        ("a.md", "It is List<String>, 10<sup>6</sup><del>0</del>.", "It is List<String>, 10⁶."),
        ("a.md", "<div>\n<p>Raw <b>HTML</b>.</p><p hidden>No.</p>\n</div>", "Raw HTML."),
        ("a.md", CONTENTS + SECTIONS, READ),
        ("a.txt", "Use ........ 1\nCare ....... 2\n\n" + SECTIONS, READ),
        ("a.txt", "1. Use\n2. Care\n\n" + SECTIONS, READ),
        ("a.txt", "Soup ........ 2\nBread ....... 9", "Soup ........ 2 Bread ....... 9"),
        ("a.md", "# Contents\n\n- Screws 4\n- Nuts 8", "Contents: Screws 4, Nuts 8."),
        ("a.txt", "| Use | 12 |\n| Care | 30 |\n\n" + SECTIONS, f"Use: 12. Care: 30. {READ}"),
        ("a.md", SECTIONS + "\n## Index\n\n- plug, 3\n- water, 4, 9", READ),
        ("a.txt", "Use\n===\n\nPlug it in.\n\nCare\n\nKeep it dry.", READ),
        ("a.txt", "Match *.txt and __init__ files.", "Match *.txt and __init__ files."),
        ("a.txt", "It went to Shrews\xadbury.", "It went to Shrewsbury."),
        ("a.txt", "# Only a heading", "Only a heading"),
        ("a.csv", "Buyer,Tern Ltd\nFee,50\nEnd,May", "Buyer: Tern Ltd. Fee: 50. End: May."),
        ("a.csv", "Item,Price\nTea,2", "Item, Price. Item Tea (Price): 2."),
        ("a.rst", "Call :func:`~open` or ``close``.\n\n.. a comment", "Call open or close."),
        ("a.rst", ".. function:: stop(now)\n\n   It halts.", "stop(now): It halts."),
        ("a.rst", ".. versionadded:: 2\n\n   It is new.", "versionadded:: 2 It is new."),
        ("a.md", "| | |\n| - | - |\n| | 4 kg |", "4 kg."),
        ("a.rst", ".. note::\n\n   Mind it.\n\n.. include:: other.rst", "Mind it."),
        ("a.rst", "Run:\n\n.. code-block:: sh\n\n   make all\n", "Run: make all."),
        ("a.html", "<p>It is <s>9</s><span style='DISPLAY: none'>0</span>5<p hidden>No", "It is 5"),
        ("a.html", "<style>.old {display: none}</style><p class=old>No<p>Yes", "Yes"),
        ("a.html", "<style>@media print {p {display: none}}</style><p>Yes", "Yes"),
        ("a.html", "<ruby>東京<rp>(</rp><rt>とうきょう</rt></ruby>", "東京"),
        ("a.html", "10<sup>-6</sup>, 2<sup>k</sup>, 1<sup>st</sup>", "10⁻⁶, 2^k, 1st"),
        ("a.html", "In 1908<sup><a href='#n'>3</a></sup>.", "In 1908."),
        ("a.html", "<nav>Home</nav><ul><li><a href='#a'>Top</a></ul><p>Text.", "Text."),
        ("a.html", "<dl><dt>port<dd>It is 80.</dl><p>After.", "port: It is 80. After."),
        ("a.html", "<table><tr><th>Status<td>Base<tr><th>N<td>c</table>", "Status: Base. N: c."),
        ("a.html", "<![ endif ]><p>A &#" + "9" * 5000 + "; b", "A \ufffd b"),
        ("a.xhtml", "<html><head><script src='a'/></head><p>Kept.</p></html>", "Kept."),
        ("a.html", b"<meta charset=koi8-r><p>" + "Да".encode("koi8-r"), "Да"),
        ("a.html", "<p>The café is open – daily.".encode("cp1252"), "The café is open – daily."),
    ],
)  # fmt: skip
def test_it_is_read_as_a_person_sees_it(tmp_path, name, source, expected):
    assert read_aloud(saved(tmp_path / name, source)) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Do not pack:\n\n- matches\n- knives", "Do not pack: knives."),
        ("| ID | Name | Pay |\n|-|-|-|\n| 7 | Bob | 50 |", "Bob in ID is 7. Bob in Pay is 50."),
        ("- Indoors:\n  - mop\n  - dust", "Indoors: dust."),
        (
            "It is easy. To start it, run:\n\n```\nheron serve\n```",
            "To start it, run: heron serve.",
        ),
        ("# Guide\n\n## port\n\nIt listens. The default is 80.", "port: The default is 80."),
        (
            "| | Year ended | |\n|-|-|-|\n| | 2019 | 2018 |\n| Assets: | | |\n| Cash | 5 | (4) |",
            "Assets: Cash in 2019 is 5. Cash in 2018 is (4).",
        ),
        (
            "<table><tr><th rowspan=2>Town<th colspan=2>Rain<th>Sun<tr><th>May<th>June<th>May"
            "<tr><td>Ayr<td>1<td>2<td>3</table>",
            "Ayr in Rain May is 1. Ayr in Rain June is 2. Ayr in Sun May is 3.",
        ),
    ],
)
def test_a_region_alone_brings_what_it_needs(tmp_path, source, expected):
    assert context_of(regions_of(saved(tmp_path / "a.md", source))[-1:], "") == expected


def test_a_row_is_given_for_the_period_that_is_asked_about(tmp_path):
    row = regions_of(saved(tmp_path / "a.csv", "Item,Note,31 May 2019,31 May 2018\nCash,a,5,4"))[
        -1:
    ]
    assert context_of(row, "Cash on 31 May 2018?") == "Cash in Note is a. Cash in 31 May 2018 is 4."
    assert "is 5. Cash in 31 May 2018 is 4" in context_of(row, "Cash on 31 May?")


def test_a_pick_that_only_introduces_brings_what_follows(tmp_path):
    regions = regions_of(
        saved(tmp_path / "a.md", "A cat. B dog. You need:\n\n- nails\n- glue\n\nEnd.")
    )
    ranking = Ranking(regions, [0.03, 0.03, 0.9, 0.01, 0.01, 0.02])
    assert sorted(ranking.likeliest(6, 0.9)) == [0, 1, 2, 3, 4]
    assert sorted(ranking.likeliest(3, 1)) == [0, 1, 2]  # A number that was asked for is kept.
    assert context_of(regions[2:5], "") == "You need: nails, glue."


def test_an_faqs_question_is_given_only_with_a_bare_reply(tmp_path):
    long = "It runs on any machine that has a recent Python."
    text = f"## 1.1 Is it free?\n\nYes.\n\n## Where does it run?\n\n{long}"
    assert read_aloud(saved(tmp_path / "a.md", text)) == f"Is it free? Yes. {long}"


def test_every_piece_of_a_long_row_keeps_its_label_and_columns(tmp_path):
    header = ",".join(["Name", *(f"Day {n}" for n in range(400))])
    regions = regions_of(
        saved(tmp_path / "a.csv", f"{header}\nAnn,{','.join(map(str, range(400)))}")
    )
    assert max(len(region.text) for region in regions) <= MAX_REGION_CHARACTERS
    assert context_of(regions[-1:], "").endswith("Ann in Day 399 is 399.")


def test_a_heading_that_matches_leads_to_what_stands_under_it():
    sections = [f"## {name}\n\nIt is on. The default is {n}." for n, name in enumerate("abcdef")]
    text = "# Settings\n\n" + "\n\n".join(sections).replace("## d", "## retry_limit")
    question = "What is the default retry_limit?"
    (evidence,) = EvidenceSelector(sentences=1).select(question, Document("d", text))
    assert (evidence.text, evidence.headings) == ("The default is 3.", ("Settings", "retry_limit"))


def test_a_repeated_sentence_counts_once():
    text = "Ask about the key. " * 9 + "The key hangs by the door."
    answer = ZoomQA(reader=EchoReader(), sentences=2).ask(
        "Ask about what key?", Document("d", text)
    )
    assert [e.text for e in answer.evidence] == ["Ask about the key.", "The key hangs by the door."]


def test_meta_travels_with_a_document_and_counts_in_its_equality(tmp_path):
    rows = [{"id": "a", "text": "Hi.", "year": 2020, "meta": {"team": "ops"}}]
    (line,) = read_documents(write_lines(tmp_path / "a.jsonl", rows))
    assert line == Document("a", "Hi.", meta={"year": 2020, "team": "ops"}) != Document("a", "Hi.")
    (page,) = read_documents(saved(tmp_path / "a.html", "<title>Notes</title>Hi."))
    assert (page.meta, page.text) == ({"title": "Notes"}, "Hi.")
