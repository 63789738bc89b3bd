"""The shipped policy, as a chat reader meets it."""

import numpy as np
import pytest

from support import STORY, EchoReader
from zoomqa import Document, Query, ZoomQA, read_documents
from zoomqa.readers.chat import ChatReader

# Enough of them that the handbook is not read whole.
TOPICS = "Parking Desks Visitors Printing Kitchen Post Keys Plants Bicycles Noise Waste Lifts Pets"
FILLER = "\n\n".join(
    f"## {topic}\n\nAt {{firm}} the {topic.lower()} rules are kept by the office manager. "
    f"{{firm}} reviews them each spring, and tells all {{firm}} staff of any change by mail."
    for topic in TOPICS.split()
)


class Repeats(EchoReader, ChatReader):
    pass


def handbook(firm, day):
    text = (
        f"# {firm} handbook\n\n## Remuneration\n\nSalaries are transferred on the {day} of each "
        f"month. Slips follow by mail.\n\n{FILLER.format(firm=firm)}\n\n"
        "## Absence\n\nEmployees accrue 25 days of annual leave."
    )
    return Document(f"{firm.lower()}.md", text)


@pytest.fixture(scope="module")
def read():
    qa = ZoomQA(reader=Repeats(), min_confidence=0)
    return lambda *asked: qa.ask(*asked).evidence


def text_of(evidence):
    return " ".join(each.text for each in evidence)


def test_it_finds_by_meaning_and_reads_the_whole_passage(read):
    evidence = read("When is payday at Acme?", handbook("Acme", "25th"))
    assert "Salaries are transferred on the 25th of each month. Slips follow" in text_of(evidence)
    assert "25th" in max(evidence, key=lambda each: each.score).text


def test_it_reads_through_typing_errors(read):
    evidence = read("How much anual leeve do I get?", handbook("Acme", "25th"))
    assert "25 days" in max(evidence, key=lambda each: each.score).text


def test_each_part_of_a_question_gets_its_evidence(read):
    question = "When is payday, and how much vacation do I get?"
    text = text_of(read(question, handbook("Acme", "25th")))
    assert "25th" in text
    assert "25 days" in text


@pytest.mark.parametrize(("firm", "day"), [("Acme", "25th"), ("Bolt", "3rd")])
def test_a_name_chooses_the_document(read, firm, day):
    evidence = read(f"When is payday at {firm}?", handbook("Acme", "25th"), handbook("Bolt", "3rd"))
    assert day in max(evidence, key=lambda each: each.score).text


def test_both_sides_of_a_disagreement_are_picked(read):
    ours, theirs = handbook("Acme", "25th"), handbook("Acme", "3rd")
    evidence = read("When is payday?", ours, Document("other.md", theirs.text))
    assert "25th" in text_of(evidence)
    assert "3rd" in text_of(evidence)


def test_it_reads_less_where_the_answer_is_plain(read):
    sure, unsure = (
        text_of(read(question, handbook("Acme", "25th")))
        for question in ("How many days of annual leave do employees accrue?", "Who decides?")
    )
    assert "25 days" in sure
    assert 2 * len(sure) < len(unsure)


def test_a_short_document_is_read_whole(read):
    note = Document("note", "Rain fell.\n\nThe fox ran.\n\nNight came.")
    assert len(read("Who ran?", note)) == 3


@pytest.mark.parametrize("question", ["Why?", "Is it? Is it?", "why " + "fox hen " * 1000])
def test_odd_questions_get_finite_scores(read, question):
    evidence = read(question, *read_documents(STORY))
    assert evidence
    assert np.isfinite([each.score for each in evidence]).all()


def test_it_reads_less_where_it_is_sure():
    qa, document = ZoomQA(reader=Repeats()), handbook("Acme", "25th")
    queries = [Query.about(q, [document]) for q in ("When are salaries paid?", "Who decides?")]
    selections = qa._select(queries, words=Repeats.context_words)
    (sure,), (unsure,) = qa._answerer.drafts(selections)
    assert len(sure.candidate.regions) < len(unsure.candidate.regions)
