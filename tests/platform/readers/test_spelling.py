"""The reader's own tokenizer loses the characters, and the context gives them back."""

from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import Says
from zoomqa import Document, ZoomQA
from zoomqa.readers.seq2seq import _survives
from zoomqa.readers.spelling import LOST, Speller


@pytest.fixture(scope="module")
def survives(small_reader):
    return partial(_survives, small_reader._tokenizer)


@pytest.mark.parametrize(
    ("written", "context", "expected"),
    [
        ("So Paulo", "It is in São Paulo.", "São Paulo"),
        ("So Paulo", "It is in Sa\u0303o Paulo.", "Sa\u0303o Paulo"),
        ("So he left ód.", "Then he left Łódź for São Paulo.", "So he left Łódź."),
        ("Munoz", "It was Muñoz.", "Muñoz"),
        ("112 cups", "Add 1½ cups.", "1½ cups"),
        ("9564.", "It is 9,564 now.", "9,564."),
        ("x == 'object'", "Test x === 'object' first.", "x === 'object'"),
        ("$25.08", "It is $25.1, or 108.", "$25.08"),
        ("106", "It holds 10⁶.", "10⁶"),
        ("50 g", "Give 50 µg daily.", "50 µg"),
        ("70 °C", "Store it at −70 °C.", "−70 °C"),
        ("70 °C", "Store it at -70 °C.", "-70 °C"),
        ("70 °C", "Heat the oven to 70 °C. Store the vaccine at −70 °C.", "−70 °C"),
        ("70 °C", "Store the vaccine at 70 °C. Cool the oven to −70 °C.", "70 °C"),
        (f"{LOST}5 mm", "One is 5 mm. One is ±5 mm.", "±5 mm"),
        ("12 bar", "It must be ≥ 12 bar.", "≥ 12 bar"),
        ("15 days", "It took 10-15 days.", "15 days"),
        ("2.4", "Since 2.4.19.", "2.4.19"),
        ("/.config/a", "See ~/.config/a.toml.", "~/.config/a.toml"),
        ("/orders/id", "Get /orders/{id}.", "/orders/{id}"),
        ("ListString>", "It gives List<String> back.", "List<String>"),
        ("The King was glad.", "So the King sang.", "The King was glad."),
    ],
)
def test_an_answer_is_spelt_as_its_context(survives, written, context, expected):
    assert Speller("How is the vaccine stored?", context, survives).respell(written) == expected


@given(st.text("ãñøłµ±×½⁶<>{}~^\\ab1", max_size=6), st.text("ñø⁶^x2", max_size=3))
def test_any_word_comes_back_whole(survives, middle, ending):
    word = f"Qz{middle}q{ending}"
    written = "".join(map(survives, word))
    assert Speller("What?", f"It is {word} now.", survives).respell(written) == word


NOTE = Document("a.md", "# Heron\n\nAsk **Tern &amp; Sons** for 3.50 at /srv/a, or\nAnn Lee.")


def answered(text):
    return ZoomQA(selector="bm25", reader=Says(text, 0.9)).ask("Who sells it?", NOTE)


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("Tern & Sons", "Tern &amp; Sons"),
        ("Or Ann Lee.", "or\nAnn Lee"),
        ("3.50", "3.50"),
        ("Heron", "Heron"),
    ],
)
def test_an_answer_that_is_a_span_has_its_offsets(text, source):
    answer = answered(text)
    assert answer.confidence == 0.9
    assert NOTE.text[answer.span.start : answer.span.end] == answer.span.text == source


def test_an_address_with_a_part_skipped_is_made_whole(survives):
    speller = Speller("Where?", "See pickalicence.com or tern.org, page 1204.", survives)
    assert speller.respell("picka.com, tern.org, 120") == "pickalicence.com, tern.org, 120"
