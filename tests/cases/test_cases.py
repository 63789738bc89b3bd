"""Small model-written files, each of a kind that is easily misread, with its right answer."""

import json
from pathlib import Path

import pytest

from support import EchoReader
from zoomqa import ZoomQA, load_dataset
from zoomqa.text.words import stems

INPUTS = Path(__file__).with_name("inputs")
CASES = [json.loads(line) for line in (INPUTS / "cases.jsonl").read_text("utf-8").splitlines()]


def checked_by(check):
    return [case for case in CASES if case["check"] == check]


def name(case):
    return case["file"]


@pytest.fixture(scope="module")
def qa():
    return ZoomQA()


@pytest.fixture(scope="module")
def echo():
    return ZoomQA(reader=EchoReader())


@pytest.mark.parametrize("case", checked_by("dataset-references"), ids=name)
def test_an_exported_data_set_gives_its_references(case):
    (example,) = (e for e in load_dataset(INPUTS / case["file"]) if e.question == case["question"])
    assert set(case["expect_contains"]) <= set(example.answers)


@pytest.mark.parametrize("case", checked_by("one-evidence-sentence"), ids=name)
def test_a_sentence_stays_whole(echo, case):
    evidence = echo.ask(case["question"], INPUTS / case["file"]).evidence
    assert case["expect_contains"][0] in [region.text for region in evidence]


@pytest.mark.parametrize("case", checked_by("answer"), ids=name)
def test_the_reader_is_given_the_answer_as_its_author_wrote_it(echo, case):
    context = echo.ask(case["question"], INPUTS / case["file"]).answer
    assert all(words in context for words in case["expect_contains"])


@pytest.mark.slow
@pytest.mark.parametrize("case", checked_by("answer-first-word"), ids=name)
def test_the_default_model_says_yes_or_no(qa, case):
    answer = qa.ask(case["question"], INPUTS / case["file"]).answer
    assert stems(answer)[:1] == case["expect_contains"]


@pytest.mark.slow
@pytest.mark.parametrize("case", checked_by("no-answer"), ids=name)
def test_the_default_model_refuses_what_the_document_leaves_open(qa, case):
    assert qa.ask(case["question"], INPUTS / case["file"]).answer is None


@pytest.mark.slow
def test_the_default_model_answers_them(qa):
    wrong = {}
    for case in checked_by("answer"):
        answer = qa.ask(case["question"], INPUTS / case["file"]).answer or ""
        present = (words.lower() in answer.lower() for words in case["expect_contains"])
        absent = (words.lower() not in answer.lower() for words in case.get("expect_absent", []))
        if not (all(present) and all(absent)):
            wrong[case["file"]] = answer
    assert len(wrong) <= 2, wrong  # Each processor rounds int8 in its own way, and tips near ties.
