"""`zoomqa train all`."""

import json
import re
from dataclasses import replace

import pytest

import toy
from support import EXAMPLES, SMALL_READER
from zoomqa import Document, ZoomQA
from zoomqa.data.datasets import write_dataset
from zoomqa.recipes import everything
from zoomqa.recipes.model import ModelRecipe
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel


def test_whole_documents_are_kept_back():
    documents = [Document(str(number), "Text.") for number in range(10)]
    examples = [replace(e, document=documents[n % 10]) for n, e in enumerate(toy.examples(100))]
    train, val = everything.split_by_document(examples, 0.2)
    assert (len(train), len(val)) == (80, 20)
    assert {e.document for e in train}.isdisjoint(e.document for e in val)


def test_one_document_needs_a_val_and_so_does_any_other_recipe(refusal, tmp_path):
    options = ["--train", EXAMPLES / "train.csv", "--out", tmp_path]
    assert "give --val" in refusal("train", "all", *options)
    assert "needs --val" in refusal("train", "selector", *options)


def test_a_trained_selector_picks_as_its_start_does_unless_told_otherwise():
    shipped, settings = SavedModel.load(None).settings, SelectorSettings.for_training({})
    assert (settings.sample_size, settings.stop_at) == (shipped.sample_size, shipped.stop_at)
    settings = SelectorSettings.for_training({"baseline": "question", "stop_at": 1})
    assert (settings.sample_size, settings.stop_at) == (shipped.sample_size, 1)


@pytest.mark.slow
def test_it_learns_a_style_of_answer_and_reports_the_gain_as_eval_would(
    zoomqa, tmp_path, monkeypatch
):
    monkeypatch.setattr(everything, "_FEWEST_TO_CALIBRATE", 8)
    examples = [replace(e, answers=(f"blame it on {e.answers[0][3:]}",)) for e in toy.examples(40)]
    write_dataset(table := tmp_path / "table.jsonl", examples)
    out = tmp_path / "model"
    selector = [f"selector.reader={SMALL_READER}", "selector.sample_size=2", "selector.epochs=1"]
    command = ["train", "all", "--train", table, "--out", out]
    status, printed, logged = zoomqa(
        *command,
        "--set",
        *selector,
        "reader.epochs=4",
        "reader.learning_rate=0.003",
        "reader.validate_every=4",
    )
    assert status == 0
    assert logged.index("shipped model's") < logged.index("training the selector")
    assert "which is more than noise" in printed
    assert (out / "confidence.json").exists()
    assert ZoomQA(out).ask(examples[0].question, examples[0].document).answer.startswith("blame")

    write_dataset(val := tmp_path / "val.jsonl", everything.split_by_document(examples, 0.2)[1])
    after, before = map(float, re.search(r"is ([\d.]+) against \D+([\d.]+):", printed).groups())
    for figure, options in [(after, ["--model", out]), (before, ["--reader", SMALL_READER])]:
        report = json.loads(zoomqa("eval", val, "--json", *options)[1])
        assert report["metrics"]["rougeL"]["value"] == pytest.approx(figure, abs=0.06)

    monkeypatch.delattr(ModelRecipe, "fit")  # Both steps are done.
    assert zoomqa(*command, "--resume")[1] == printed
