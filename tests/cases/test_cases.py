"""Small model-written files, each of a kind that is easily misread, with its right answer."""

import json
from pathlib import Path

import pytest

from support import ROOT, EchoReader
from zoomqa import Document, ZoomQA, load_dataset
from zoomqa.text.words import stems

INPUTS = Path(__file__).with_name("inputs")
CASES = [json.loads(line) for line in (INPUTS / "cases.jsonl").read_text("utf-8").splitlines()]

WRONG_WITH_THE_FAST_READER = {
    "code-4.md": "it misses a type with angle brackets",
    "md-16.md": "it misses the command in a code block",
    "structure-toc.html": "it stops at the sentence that introduces the reasons",
    "structure-heading.md": "only a heading says no",
    "o-except-1.md": "it misses the exception",
    "o-except-3.md": "it misses the exception",
    "o-nearcode-1.csv": "it reads another code's row",
    "o-nearcode-4.csv": "it reads another code's row",
    "o-nocause-1.txt": "it gives something else as the cause",
    "o-nocause-6.txt": "it gives something else as the cause",
    "o-nofield-1.csv": "it gives another field",
    "o-nofield-3.txt": "it gives another field",
}
# Each processor rounds int8 in its own way, which may decide whether these are withheld.
NEAR_THE_THRESHOLD = ("lang-es-1.txt", "lang-sv-1.txt", "o-nocode-1.csv")
# An answer takes up to 40 s of a core, so there is one case for each thing that it must do.
FOR_THE_DEFAULT_READER = (
    "o-except-1.md",  # Say yes, because of an exception.
    "yesno-17.txt",  # Say no.
    "o-nocause-1.txt",  # Refuse to invent a cause.
    "o-nocode-1.csv",  # Refuse a code that is not there.
    "o-nearcode-1.csv",  # Tell a code from its lookalikes.
    "symbols-6.txt",  # Copy a symbol.
    "lang-sv-1.txt",  # Answer in another language.
)


def checked_by(*checks):
    return [case for case in CASES if case["check"] in checks]


def for_the_fast_reader():
    for case in checked_by("answer", "answer-first-word", "no-answer"):
        if fault := WRONG_WITH_THE_FAST_READER.get(case["file"]):
            fails = pytest.mark.xfail(reason=fault, raises=AssertionError, strict=True)
            yield pytest.param(case, marks=fails)
        elif case["file"] not in NEAR_THE_THRESHOLD:
            yield case


def name(case):
    return case["file"]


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


def check_answer(qa, case):
    answer = qa.ask(case["question"], INPUTS / case["file"]).answer
    if case["check"] == "no-answer":
        assert answer is None
        return
    assert answer
    if case["check"] == "answer-first-word":
        assert stems(answer)[:1] == case["expect_contains"]
    else:
        assert all(words.lower() in answer.lower() for words in case["expect_contains"])
        assert not any(words.lower() in answer.lower() for words in case.get("expect_absent", []))


@pytest.mark.parametrize("case", [*for_the_fast_reader()], ids=name)
def test_the_fast_reader_answers(fast_model, case):
    check_answer(fast_model, case)


@pytest.mark.parametrize("file", FOR_THE_DEFAULT_READER)
def test_the_default_model_answers(default_model, file):
    (case,) = (each for each in CASES if each["file"] == file)
    check_answer(default_model, case)


def test_the_default_model_answers_shortly_in_japanese(default_model):
    note = Document(
        "d", "春に新しい駅ができた。試合は大雨のため中止になった。駅を設計したのは山田花子である。"
    )
    assert default_model.ask("駅を設計したのは誰ですか？", note).answer == "山田花子"


def test_the_pages_sample_rests_on_the_sentence_that_answers(fast_model):
    answer = fast_model.ask("Why did Pump 2 stop?", ROOT / "serve/zoomqa_serve/page/sample.md")
    support = max((each for each in answer.evidence if each.supports), key=lambda each: each.score)
    assert support.text == "Pump 2 stopped because its main bearing overheated."
