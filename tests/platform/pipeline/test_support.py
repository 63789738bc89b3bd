"""Which evidence is marked as what the answer rests on."""

import pytest

from support import Says
from zoomqa import Document, ZoomQA

KIT = Document(
    "kit.md", "The kit costs 40 euros. It is sold in Ghent.\n\n- a brass valve\n- two hoses\n"
)


@pytest.mark.parametrize(
    ("question", "answer", "supporting"),
    [
        ("What does the kit cost?", "40 euros", ["The kit costs 40 euros."]),
        ("What is in the kit?", "hoses and a valve", ["a brass valve", "two hoses"]),
        ("Is it sold in Ghent?", "yes", ["It is sold in Ghent."]),
    ],
)
def test_an_answer_rests_on_some_of_what_was_read(question, answer, supporting):
    evidence = ZoomQA(selector="all", reader=Says(answer)).ask(question, KIT).evidence
    assert len(evidence) == 4
    assert [each.text.removeprefix("- ") for each in evidence if each.supports] == supporting


def test_a_refusal_rests_on_nothing_and_keeps_its_guess_apart():
    qa = ZoomQA(selector="all", reader=Says("Ghent", doubt=0.9), min_confidence=0.5)
    answer = qa.ask("Where is the kit made?", KIT)
    assert (answer.answer, answer.withheld, answer.span) == (None, "Ghent", None)
    assert answer.confidence == pytest.approx(0.1)
    assert [each.supports for each in answer.evidence] == [False] * 4


@pytest.mark.parametrize("whose", ["the", "its"])
@pytest.mark.parametrize("said", ["the bearing overheated", "The bearing overheated."])
def test_of_two_sentences_with_the_answers_words_the_one_about_the_question_is_marked(whose, said):
    note = Document(
        "d",
        f"The bearing overheated for want of oil. Pump 2 stopped as {whose} bearing overheated.",
    )
    qa = ZoomQA(selector="all", reader=Says(said))
    answer = qa.ask("Why did Pump 2 stop?", note)
    assert [each.supports for each in answer.evidence] == [False, True]
    assert answer.span.start > answer.evidence[1].start
