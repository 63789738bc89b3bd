import pytest

from support import SMALL_READER
from zoomqa import ZoomQAError
from zoomqa.readers.prompts import FLAN, PLAIN, Prompts
from zoomqa.readers.seq2seq import Seq2SeqReader


def test_a_reader_keeps_its_prompts_and_an_older_one_has_the_plain_ones(tmp_path):
    assert Prompts.of(str(tmp_path)) == PLAIN
    FLAN.save(tmp_path)
    assert Prompts.of(str(tmp_path)) == FLAN
    (tmp_path / "prompts.json").write_text('{"format_version": 1}')
    with pytest.raises(ZoomQAError, match="damaged"):
        Prompts.of(str(tmp_path))


def test_braces_in_a_question_or_a_context_stay_text():
    assert PLAIN.text("{context}?", "{question}") == "question: {context}? context: {question}"


def test_a_refusal_becomes_doubt_and_is_never_the_answer():
    reader = Seq2SeqReader(SMALL_READER, prompts=FLAN)
    context = "The bridge was opened in 1931. It is made of steel."
    stated, unstated = reader.read(
        ["When was the bridge opened?", "When was the tunnel closed?"], [context] * 2
    )
    assert stated.text == "1931"
    assert stated.doubt < 0.5 < unstated.doubt
    assert "unanswerable" not in unstated.text
