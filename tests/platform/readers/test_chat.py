"""What a chat reader is given, and what is made of its reply."""

import pickle

import pytest

from support import SMALL_CHAT_MODEL, STORY
from zoomqa import Document, EvidenceSelector, Query, Reading, ZoomQA, ZoomQAError
from zoomqa.documents.showing.excerpts import excerpts_of
from zoomqa.readers import load_reader, local
from zoomqa.readers.base import Task
from zoomqa.readers.chat import ChatReader, reading_of, respelt
from zoomqa.readers.instructions import is_refusal

GUIDE = """# Pumps

We sell two.

## Care

Oil it monthly. Keep it dry.

You need:

- a cloth. Any will do.
- a key

## Models

| Name | Power | Weight |
| --- | --- | --- |
| Tern | 25 W | |
"""


class Repeats(ChatReader):
    def read(self, questions, contexts):
        return [Reading(context) for context in contexts]


@pytest.fixture(scope="module")
def reader():
    """As a worker gets it. The tests share it, as reading the instructions takes seconds."""
    return pickle.loads(pickle.dumps(load_reader(SMALL_CHAT_MODEL)))


def test_excerpts_keep_the_documents_structure_and_not_its_folder():
    regions = Query.about("What?", [Document("hr/pump_guide.md", GUIDE)]).regions()
    assert excerpts_of(regions).splitlines() == [
        "# pump guide",
        "## Pumps",
        "We sell two.",
        "### Care",
        "Oil it monthly. Keep it dry.",
        "You need:",
        "- a cloth. Any will do.",
        "- a key",
        "### Models",
        "Name, Power, Weight",
        "- Name: Tern; Power: 25 W",
    ]
    (key,) = (region for region in regions if "a key" in region.text)
    assert excerpts_of([key]).endswith("### Care\nYou need:\n- a key")


def test_the_picks_of_a_selector_with_no_picker_are_widened_to_passages():
    question = "Why did Lord Aldermere refuse to sell?"
    picks = EvidenceSelector(selector="bm25").select(question, STORY)
    read = ZoomQA(selector="bm25", reader=Repeats()).ask(question, STORY).evidence
    assert set(picks) < set(read)
    assert 200 < sum(len(region.text.split()) for region in read) < 330


@pytest.mark.parametrize("selector", ["policy", "bm25"])
def test_it_gets_as_many_sentences_as_the_user_says(selector):
    question = "Why did Lord Aldermere refuse to sell?"
    told = ZoomQA(selector=selector, reader=Repeats(), sentences=2)
    assert len(told.ask(question, STORY).evidence) == 2


@pytest.mark.parametrize(("code", "read"), [("HE-7315", 1), ("he-7315", 1), ("HX-7315", 3)])
def test_a_code_that_is_there_is_read_without_its_lookalikes(code, read):
    table = Document(
        "d.md", "| Part | Stock |\n|-|-|\n| HF-7315 | 6 |\n| HE-7315 | 8 |\n| HE-7316 | 3 |"
    )
    context = ZoomQA(selector="bm25", reader=Repeats(), min_confidence=0).ask(code, table).answer
    assert "HE-7315; Stock: 8" in context
    assert context.count("Stock:") == read


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Not stated.", True),
        ("The fee is not stated in the text.", True),
        ("The excerpts don't mention a fee", True),
        ("No, the document does not specify that.", True),
        ("The question is not answered in the excerpts.", True),
        ("It is not answerable with the given excerpts.", True),
        ("There is no information about it.", True),
        ("Its colour isn’t mentioned.", True),
        ("Not more than 5 days", False),
        ("No, meals are not provided", False),
        ("No, the policy does not include dental care", False),
        ("the price was not stated", False),
    ],
)
def test_a_refusal_in_any_words(reply, expected):
    assert is_refusal(reply, "The bid failed, as the price was not stated.") == expected


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("-70 °C.", "−70 °C."),
        ("Inigo Munoz", "Iñigo Muñoz"),
        ("50 μg (10-15 days)", "50 µg (10‑15 days)"),
        ("3200", "3,200"),
        ("70, or 320", "70, or 320"),
    ],
)
def test_it_is_spelt_as_the_document_spells_it(written, expected):
    assert respelt(written, "Iñigo Muñoz kept 50 µg at −70 °C, 10‑15 days, for 3,200.") == expected


@pytest.mark.slow
def test_an_answer_does_not_depend_on_the_questions_and_tasks_before_it(reader):
    asked = ["What was the dog's name?"], ["The dog's name was Biscuit."]
    (first,) = reader.read(*asked)
    assert "Biscuit" in first.text
    task = Task("Repeat the word.", (("cat", "cat"), ("tree", "tree"), ("milk", "milk")))
    reply = reader.perform(task, "house")
    assert reply.text == "house"
    verified = reader.verify("Who barked?", "Biscuit", "Biscuit barked.")
    reader.read(["Why?"], [STORY.read_text()[:400]])
    assert reader.read(*asked) == [first]
    assert reader.perform(task, "house") == reply
    assert reader.verify("Who barked?", "Biscuit", "Biscuit barked.") == verified


@pytest.mark.slow
def test_a_long_context_is_read_in_windows_and_an_overlong_question_refused(reader, monkeypatch):
    monkeypatch.setattr(local, "_WINDOW_TOKENS", 12)
    lines = ["The wind blew all day long.", "The dog's name was Biscuit."]
    question = "What was the dog's name?"
    alone = reader.read([question] * 2, lines)
    (together,) = reader.read([question], ["\n".join(lines)])
    assert together == max(alone, key=lambda each: each.confidence * (1 - each.doubt))
    with pytest.raises(ZoomQAError, match="over the reader's limit"):
        reader.read(["Why? " * 5000], lines[:1])


@pytest.mark.parametrize("mark", [",", ";", ":", " –"])
def test_a_verdict_is_followed_by_a_comma(mark):
    assert reading_of(f"Yes{mark} hail is covered", "", []).text == "Yes, hail is covered"


@pytest.mark.parametrize(
    "text", ["Smoker: ☐ Yes ☒ No", "| Name | Smoker |\n|-|-|\n| Ann | ☐ Yes ☒ No |"]
)
def test_typed_tick_boxes_are_put_into_words(text):
    regions = Query.about("Smoker?", [Document("a.md", text)]).regions()
    assert "Smoker: No (ticked)" in excerpts_of(regions[-1:])
