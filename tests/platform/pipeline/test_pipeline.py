import json
import shutil
from statistics import fmean

import pytest

from support import EXAMPLES, SMALL_READER, STORY, EchoReader
from zoomqa import Document, EvidenceSelector, Reading, ZoomQA, ZoomQAError, load_dataset
from zoomqa.data.examples import Example
from zoomqa.documents.query import MAX_DOCUMENT_CHARACTERS
from zoomqa.metrics.rouge import rouge
from zoomqa.pretrained import hub
from zoomqa.readers.base import check_language
from zoomqa.settings.saved import DEFAULT_MODEL


@pytest.fixture(scope="module")
def qa(small_reader):
    return ZoomQA(reader=small_reader)


@pytest.mark.slow
def test_the_fast_reader_answers_a_why_question_that_has_no_because():
    answer = ZoomQA(reader="fast").ask("Why did the first train arrive late?", STORY)
    assert "geese" in answer.answer
    assert len(answer.answer.split()) < 25
    assert 0 < answer.confidence <= 1


def test_the_shipped_policy_finds_more_answers_than_bm25():
    examples = load_dataset(EXAMPLES / "train.csv")

    def found(selector):
        answers = ZoomQA(selector=selector, reader=EchoReader(), sentences=2).predict(examples)
        return fmean(
            rouge(a.answer, e.answers)["rouge2"] > 0 for a, e in zip(answers, examples, strict=True)
        )

    assert found("policy") > found("bm25")


def test_the_policy_stops_when_it_is_sure_unless_it_is_given_a_number():
    sure, vague = "Why did Lord Aldermere refuse to sell?", "Why does yeast make dough rise?"
    deciding, told = EvidenceSelector(), EvidenceSelector(sentences=6)
    assert len(deciding.select(sure, STORY)) == 3 < len(deciding.select(vague, STORY))
    assert set(deciding.select(sure, STORY)) < set(told.select(sure, STORY))


def test_evidence_has_exact_offsets_in_each_document(qa):
    documents = [
        Document("a", "🦊 Café.\r\n\r\n  The fox\nran off."),
        Document("b", "It was hungry."),
    ]
    evidence = qa.ask("Why did the fox run?", *documents).evidence
    texts = {document.id: document.text for document in documents}
    assert [e.text for e in evidence] == ["🦊 Café.", "The fox\nran off.", "It was hungry."]
    assert all(texts[e.document_id][e.start : e.end] == e.text for e in evidence)


def test_the_evidence_is_given_before_the_reader_starts():
    reader, seen = EchoReader(), []
    qa = ZoomQA(selector="bm25", reader=reader)
    answer = qa.ask("Who ran?", STORY, on_evidence=lambda e: seen.append((e, len(reader.calls))))
    assert seen == [(answer.evidence, 0)]


def test_the_next_rows_value_is_no_alternative():
    class LastWord(EchoReader):
        def read(self, questions, contexts):
            return [Reading(context.split()[-1].strip(".")) for context in contexts]

    rows = "".join(f"| {row} |\n" for row in ["Tern | 25", "Heron | 40", "Tern | 30"])
    table = Document("d.md", f"| Pump | Power |\n| --- | --- |\n{rows}")
    qa = ZoomQA(selector="bm25", reader=LastWord(), sentences=1)
    answer = qa.ask("What power has a Tern?", table, top=3)
    assert [each.answer for each in [answer, *answer.alternatives]] == ["25", "30"]


def test_alternatives_are_distinct_and_have_their_own_evidence(qa):
    question = "Why did the railway lose money?"
    answer = qa.ask(question, STORY, top=3)
    options = [answer, *answer.alternatives]
    assert len({option.answer.lower() for option in options}) == 3
    assert len({tuple(option.evidence) for option in options}) == 3
    assert answer.answer == qa.ask(question, STORY).answer


def test_a_long_context_is_read_to_its_end(small_reader):
    text = (
        " ".join(f"The wind blew on day {day}." for day in range(150))
        + " The dog's name was Biscuit."
    )
    answer = ZoomQA(selector="all", reader=small_reader).ask(
        "What was the dog's name?", Document("d", text)
    )
    assert (answer.answer, len(answer.evidence)) == ("Biscuit", 151)


@pytest.mark.slow
def test_japanese_gets_its_best_sentence_from_a_reader_that_lacks_it(qa):
    text = "春に新しい駅ができた。大雨が降ったので試合は中止になった。町には古い寺がある。"
    answer = qa.ask("なぜ試合は中止になったのですか？", note := Document("d", text))
    assert answer.answer == "大雨が降ったので試合は中止になった。"
    assert all(text[e.start : e.end] == e.text for e in answer.evidence)
    # In other words it is still found, with a confidence that is at the threshold.
    reworded = qa.ask("なぜゲームは取りやめになったのですか？", note)
    assert (reworded.answer or reworded.withheld) == answer.answer
    assert qa.ask("パンの値段はいくらですか？", note).answer is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "sentences"),
    [
        ("Γιατί έπεσε η γέφυρα;", ["Το χωριό είναι μικρό.", "Η γέφυρα έπεσε λόγω βροχής."]),
        ("Pourquoi le pont est-il fermé ?", ["Le village dort.", "Le pont est fermé car il gèle."]),
        (
            "Why was the train cancelled?",
            ["Der Markt ist klein.", "Der Zug fiel wegen Schnee aus."],
        ),
    ],
)
def test_a_language_that_the_reader_answers_badly_gets_its_best_sentence(qa, question, sentences):
    answer = qa.ask(question, Document("notes", " ".join(sentences)))
    assert answer.answer == answer.span.text == sentences[1]


def test_training_refuses_a_language_that_the_reader_lacks(small_reader):
    example = Example("1", "Why?", Document("notes", "Η γέφυρα έπεσε λόγω βροχής."))
    with pytest.raises(ZoomQAError, match=r"notes: .* can't read this language"):
        check_language(small_reader, [example])


def test_a_foreign_name_is_not_a_foreign_language(qa):
    document = Document("d", "The city of Tokyo (東京) grew because the emperor moved there.")
    assert "emperor" in qa.ask("Why did 東京 grow?", document).answer


def test_input_past_the_limit_is_refused(qa):
    with pytest.raises(ZoomQAError, match="over the limit"):
        qa.ask("Why?", Document("d", "a" * (MAX_DOCUMENT_CHARACTERS + 1)))


def test_a_reader_may_be_a_folder():
    folder = hub.fetch(SMALL_READER)
    answer = ZoomQA(selector="bm25", reader=str(folder)).ask("Who ran?", Document("d", "Tom ran."))
    assert answer.answer == "Tom"


@pytest.mark.slow
def test_a_t5_with_only_a_sentencepiece_model_reads(tmp_path, monkeypatch):
    monkeypatch.setenv("ZOOMQA_CACHE", str(tmp_path / "cache"))
    without = shutil.ignore_patterns("tokenizer.json")
    folder = shutil.copytree(hub.fetch(SMALL_READER), tmp_path / "t5", ignore=without)
    answer = ZoomQA(selector="bm25", reader=str(folder)).ask("Who ran?", Document("d", "Tom ran."))
    assert answer.answer == "Tom"


def test_an_encoder_is_not_a_reader():
    with pytest.raises(ZoomQAError, match="can't be a reader"):
        ZoomQA(selector="bm25", reader="sentence-transformers/all-MiniLM-L6-v2")


def test_a_model_from_a_later_release_or_a_damaged_one_is_refused(tmp_path):
    model = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    (model / "selector.safetensors").write_bytes(b"cut")
    with pytest.raises(ZoomQAError, match="damaged"):
        ZoomQA(model)
    (model / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ZoomQAError, match="format version 99"):
        ZoomQA(model)


def test_the_shipped_weights_stay_under_5_mb():
    files = [path for path in DEFAULT_MODEL.parent.rglob("*") if path.is_file()]
    assert 0 < sum(path.stat().st_size for path in files) < 5_000_000
