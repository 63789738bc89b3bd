"""Learning that a document doesn't say."""

import pytest

from support import SMALL_READER, write_lines
from zoomqa import Document, ZoomQA
from zoomqa.data.examples import Example
from zoomqa.data.items import Item
from zoomqa.training.refusals import refusing, without_unseen_answers

NOTE = Document("d", "Rain fell. The red fox ran home.")


@pytest.mark.parametrize(
    ("answer", "picked", "taught"),
    [
        ("the red fox", "The red fox ran home.", "the red fox"),
        ("the red fox", "Rain fell.", "unanswerable"),
        ("a vixen", "Rain fell.", "a vixen"),  # Not the document's words, so it can't be known.
        ("no", "Rain fell.", "no"),
    ],
)
def test_an_answer_that_the_selector_missed_is_not_taught(answer, picked, taught):
    items = [Item.of("Who ran?", [picked], answers=[answer])]
    items = without_unseen_answers(items, [Example("q", "Who ran?", NOTE, (answer,))])
    assert refusing(items, "unanswerable")[0].references == [taught]


@pytest.mark.slow
def test_a_reader_learns_to_refuse(tmp_path, zoomqa):
    # The pretrained model answers both kinds, so only training can make it refuse one.
    rows = [
        {"question": f"Who {verb}?", "context": f"The {animal} {verb}.", "answer": answer}
        for animal in ["fox", "owl", "hen", "bee", "dog", "cat", "horse", "sheep"]
        for verb, answer in (("hid", f"The {animal}"), ("sang", None))
    ]
    table = write_lines(tmp_path / "table.jsonl", rows)
    command = ["train", "reader", "--train", table, "--val", table, "--out", tmp_path / "out"]
    settings = [f"reader={SMALL_READER}", "selector=bm25", "epochs=12", "validate_every=12"]
    settings += ["learning_rate=0.003"]
    assert zoomqa(*command, "--workers", 0, "--unanswerable", "--set", *settings)[0] == 0
    assert (tmp_path / "out" / "reader" / "adapter_config.json").exists()
    qa = ZoomQA(tmp_path / "out", min_confidence=0.5)
    assert qa.ask("Who hid?", Document("d", "The cow hid.")).answer == "The cow"
    assert qa.ask("Who sang?", Document("d", "The cow sang.")).answer is None
