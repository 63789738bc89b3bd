import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import STORY
from zoomqa.text.regions import MAX_REGION_CHARACTERS, split_regions

PIECES = [
    "Dr. ",
    "a",
    "Word",
    " ",
    "\n",
    "\n\n",
    ". ",
    "? ",
    '"',
    "”",
    "1. ",
    "# ",
    "。",
    "雨",
    "é",
    "\t",
]
texts = st.text() | st.lists(st.sampled_from(PIECES), max_size=80).map("".join)


def regions(text, chunk_words=0):
    return [text[start:end] for start, end in split_regions(text, chunk_words)]


@given(texts, st.sampled_from([0, 1, 5]))
def test_regions_are_ordered_trimmed_and_lose_no_letter(text, chunk_words):
    offsets = [offset for span in split_regions(text, chunk_words) for offset in span]
    found = regions(text, chunk_words)
    assert offsets == sorted(offsets)
    assert all(region and region == region.strip() for region in found)
    assert [c for c in "".join(found) if c.isalnum()] == [c for c in text if c.isalnum()]


@pytest.mark.parametrize(
    ("joiner", "expected"),
    [
        (
            " ",
            ["Dr. Lee met Mrs. Roy, e.g. in St. Louis.", "J. K. Rowling came at 5 p.m. on Monday."],
        ),
        (" ", ["It was No. 5.", "It cost 3.50 in 1990.", "He left."]),
        (" ", ['"Why?" she asked.', '"Stop!" Tom cried.', "“It is late.”", "They went."]),
        (" ", ["It weighed 40 lbs. when it was new.", "Agrotis sp. was rare."]),
        (
            " ",
            ["Sie wurde am 3. Oktober eröffnet.", "Der 2. Weltkrieg kam.", "Es war 1921.", "Ja."],
        ),
        (" ", ["all in lower case.", "it still splits."]),
        ("\n", ["# A heading", "Text under it goes on for a while.", "- one item", "- another"]),
        ("\n", ["Installation", "Unpack the pump and stand it on a level floor before you start."]),
        ("\n", ["Steps:", "1. Open the valve", "2. Close the lid"]),
        ("", ["雨が降った。", "「なぜ？」と彼は聞いた。", "「行こう。」", "彼女は笑った！"]),
    ],
)
def test_sentences(joiner, expected):
    assert regions(joiner.join(expected)) == expected


@pytest.mark.parametrize("width", [40, 60, 72, 100])
def test_hard_wrapping_changes_nothing(width):
    paragraphs = [" ".join(paragraph.split()) for paragraph in STORY.read_text().split("\n\n")]
    wrapped = "\n\n".join(textwrap.fill(p, width, break_on_hyphens=False) for p in paragraphs[1:])
    unwrapped = [" ".join(region.split()) for region in regions(wrapped)]
    assert unwrapped == regions("\n\n".join(paragraphs[1:]))


@pytest.mark.parametrize("text", ["word " * 2000, "x" * 100_000, "雨" * 3000, "a." * 50_000])
def test_a_page_with_no_full_stop_is_cut_into_readable_regions(text):
    lengths = [len(region) for region in regions(text)]
    assert 100 < min(lengths) <= max(lengths) <= MAX_REGION_CHARACTERS


def test_chunks():
    assert regions("One two. Three\nfour five", chunk_words=2) == [
        "One two.",
        "Three\nfour",
        "five",
    ]
    assert regions("雨が降った", chunk_words=3) == ["雨が降", "った"]
