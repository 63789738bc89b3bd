"""Small model-written files, each of a kind that is easily misread, with its right answer."""

import json
from pathlib import Path

import pytest

from support import ROOT, EchoReader
from zoomqa import Document, ZoomQA, load_dataset
from zoomqa.text.words import stems

INPUTS = Path(__file__).with_name("inputs")
CASES = [json.loads(line) for line in (INPUTS / "cases.jsonl").read_text("utf-8").splitlines()]

WRONG_WITH_THE_FAST_READER = (
    "code-4.md",  # It misses a type with angle brackets.
    "md-16.md",  # It misses the command in a code block.
    "structure-toc.html",  # It stops at the sentence that introduces the reasons.
    "o-nearcode-1.csv",  # It reads another code's row, here and in the next.
    "o-nearcode-4.csv",
)
# These answers must be right, but may be withheld. The fast reader's confidence is so near its
# threshold that a processor's way of rounding int8 may decide.
UNSURE_WITH_THE_FAST_READER = ("lang-es-1.txt", "lang-pt-1.txt", "lang-sv-1.txt")
UNSURE_WITH_THE_DEFAULT_READER = ("structure-heading.md",)  # Only a heading says no.
FOR_THE_DEFAULT_READER = (*WRONG_WITH_THE_FAST_READER, "lang-", "symbols-6", "dash-")


def checked_by(check):
    return [case for case in CASES if case["check"] == check]


def name(case):
    return case["file"]


def answer_to(case, qa, unsure=()):
    answer = qa.ask(case["question"], INPUTS / case["file"])
    return answer.answer or (answer.withheld if case["file"] in unsure else None) or ""


def assert_right(answer, case):
    for words in case["expect_contains"]:
        assert words.lower() in answer.lower()
    for words in case.get("expect_absent", []):
        assert words.lower() not in answer.lower()


@pytest.fixture(scope="module")
def default_model():
    return ZoomQA()


@pytest.fixture(scope="module")
def fast_model():
    return ZoomQA(reader="fast")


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


@pytest.mark.parametrize("case", checked_by("answer-first-word"), ids=name)
def test_the_default_model_says_yes_or_no(default_model, case):
    said = answer_to(case, default_model, UNSURE_WITH_THE_DEFAULT_READER)
    assert stems(said)[:1] == case["expect_contains"]


@pytest.mark.parametrize("case", checked_by("no-answer"), ids=name)
def test_the_default_model_refuses_what_the_document_leaves_open(default_model, case):
    assert default_model.ask(case["question"], INPUTS / case["file"]).answer is None


@pytest.mark.parametrize(
    "case", [case for case in CASES if case["file"].startswith(FOR_THE_DEFAULT_READER)], ids=name
)
def test_the_default_model_copies_codes_symbols_and_other_languages(default_model, case):
    assert_right(answer_to(case, default_model), case)


def test_the_default_model_answers_shortly_in_japanese(default_model):
    note = Document(
        "d", "春に新しい駅ができた。試合は大雨のため中止になった。駅を設計したのは山田花子である。"
    )
    assert default_model.ask("駅を設計したのは誰ですか？", note).answer == "山田花子"


def test_the_pages_sample_rests_on_the_sentence_that_answers(default_model):
    answer = default_model.ask("Why did Pump 2 stop?", ROOT / "serve/zoomqa_serve/page/sample.md")
    support = max((each for each in answer.evidence if each.supports), key=lambda each: each.score)
    assert support.text == "Pump 2 stopped because its main bearing overheated."


@pytest.mark.parametrize(
    "case",
    [case for case in checked_by("answer") if case["file"] not in WRONG_WITH_THE_FAST_READER],
    ids=name,
)
def test_the_fast_reader_answers(fast_model, case):
    assert_right(answer_to(case, fast_model, UNSURE_WITH_THE_FAST_READER), case)


def test_the_default_reader_verifies_a_paraphrase_and_not_a_similar_thing(default_model):
    verify, support = default_model.reader.verify, "Guests pay $12 a day for a locker."
    assert verify("What does a visitor's locker cost?", "$12 a day", support) > 0
    assert verify("What does a visitor's parking space cost?", "$12 a day", support) < 0
