"""`zoomqa train all`."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

import toy
from support import EXAMPLES, SMALL_READER
from writer import Writer, write_documents
from zoomqa import Document, ZoomQA, ZoomQAError, load_dataset
from zoomqa.data.splits import split
from zoomqa.data.written import save_written
from zoomqa.pipeline.confidence import load_calibration
from zoomqa.recipes import everything
from zoomqa.recipes.base import TrainingJob
from zoomqa.recipes.gain import Paired
from zoomqa.recipes.model import ModelRecipe
from zoomqa.settings import AllSettings, SelectorSettings
from zoomqa.settings.saved import SHIPPED, SavedModel
from zoomqa.training.run import saved_history


def test_whole_documents_are_kept_back_with_their_copies():
    documents = [Document(str(number), f"Text {number % 10}.") for number in range(20)]
    examples = [replace(e, document=documents[n % 20]) for n, e in enumerate(toy.examples(100))]
    splits = split(examples, [], 0.2, 0.2)
    assert [*map(len, splits)] == [60, 20, 20]
    assert sum(len({e.document.text for e in part}) for part in splits) == 10


def test_one_long_document_and_two_short_ones_still_give_a_test():
    documents = [Document(name, name) for name in "llllllllab"]
    examples = [replace(e, document=d) for e, d in zip(toy.examples(10), documents, strict=True)]
    assert [*map(len, split(examples, [], 0.2, 0.2))] == [8, 1, 1]


@pytest.mark.parametrize(
    ("gains", "is_better"),
    [([0] * 30, False), ([1, -1, 0] * 9 + [1], False), ([1] * 3, False), ([1, 0] * 15, True)],
    ids=["none", "noise", "too few to tell", "a gain"],
)
def test_only_a_better_model_is_recommended(gains, is_better):
    assert Paired(np.zeros(len(gains)), np.array(gains, float)).is_better == is_better


def test_a_few_questions_get_no_interval_as_it_would_look_sure():
    assert str(Paired(np.zeros(3), np.ones(3))).endswith("3 questions: +100.0, too few to tell")
    assert str(Paired(np.zeros(10), np.ones(10))).endswith(": +100.0 [+100.0, +100.0]")


@pytest.mark.parametrize("has_unanswerable", [False, True])
def test_it_warns_before_training_if_nothing_teaches_refusals(
    zoomqa, monkeypatch, tmp_path, has_unanswerable
):
    def stop(*arguments):
        raise ZoomQAError("training began")

    monkeypatch.setattr(everything, "_fit_once", stop)
    examples = load_dataset(EXAMPLES / "train.csv")
    examples[0] = replace(examples[0], answers=()) if has_unanswerable else examples[0]
    save_written(train := tmp_path / "train", examples, "a writer", {})
    data = ["--train", train, "--val", EXAMPLES / "val.csv"]
    logged = zoomqa("train", "all", *data, "--out", tmp_path / "model")[2]
    assert "training began" in logged
    assert ("seldom refuse" in logged) != has_unanswerable


def test_a_fast_reader_that_gains_by_never_refusing_is_not_recommended(monkeypatch, tmp_path):
    def scores_of(model, examples):
        return np.array([(model == tmp_path) == bool(e.answers) for e in examples], float)

    monkeypatch.setattr(everything, "ZoomQA", lambda model, **options: model)
    monkeypatch.setattr(everything, "scores_of", scores_of)
    recipe = everything.AllRecipe(AllSettings(selector={"reader": "fast"}))
    examples, job = toy.examples(12), TrainingJob("", "", tmp_path)
    assert recipe._compared(examples, job)[1] == []  # Asked of each other's documents.
    examples = [replace(each, document=examples[0].document) for each in examples]
    assert recipe._compared(examples, job)[1] == ["fast"]
    unanswerable = [replace(example, answers=()) for example in examples]
    assert recipe._compared([*examples, *unanswerable], job)[1] == []


def test_help_has_one_recipes_settings(zoomqa):
    own = zoomqa("train", "all", "--help")[1]
    assert "test_share=0.2" in own
    assert "word_price" not in own
    assert "test_share" not in zoomqa("train", "--help")[1]


def test_a_folder_is_refused_before_any_question_is_written(zoomqa, refusal, tmp_path):
    folder, out = write_documents(tmp_path / "documents", 2), ["--out", tmp_path / "model"]
    (folder / "third.txt").write_text("ポンプが止まった。" * 9, "utf-8")
    logged = zoomqa("train", "all", folder, *out, "--set", f"reader.reader={SMALL_READER}")[2]
    assert "third.txt: the fast reader can't read" in logged
    assert "needs 3 documents" in logged
    assert "can only answer" in refusal("train", "all", folder, *out, "--set", "writer=fast")
    assert "unknown setting" in refusal("train", "all", folder, *out, "--set", "reader.epoch=1")
    assert "zoomqa train all" in refusal("train", "reader", folder, *out)
    assert "name one folder" in refusal("train", "all", *out)


def test_one_document_needs_a_val_and_so_does_any_other_recipe(refusal, tmp_path):
    options = ["--train", EXAMPLES / "train.csv", "--out", tmp_path]
    assert "give --val" in refusal("train", "all", *options)
    assert "needs --val" in refusal("train", "selector", *options)


def test_a_trained_selector_picks_as_its_start_does_unless_told_otherwise():
    shipped, settings = SavedModel.load(None).settings, SelectorSettings.for_training({})
    assert (settings.sample_size, settings.stop_at) == (shipped.sample_size, shipped.stop_at)
    settings = SelectorSettings.for_training({"baseline": "question", "stop_at": 1})
    assert (settings.sample_size, settings.stop_at) == (shipped.sample_size, 1)


def test_from_documents_alone_it_learns_the_writers_answers_and_reports_as_eval_would(
    ray_cluster, zoomqa, tmp_path, monkeypatch
):
    monkeypatch.setattr(everything, "_FEWEST_TO_CALIBRATE", 8)
    folder = write_documents(tmp_path / "documents", 8, {"pump": "cellar", "crane": "yard"})
    out, writer = folder / "model", Writer()
    settings = ["questions=40", "val_share=0.25", "test_share=0.4", "slow_questions=4"]
    settings += ["selector.epochs=1", "selector.warm_start=1", f"reader.reader={SMALL_READER}"]
    settings += ["reader.epochs=10", "reader.learning_rate=0.003", "reader.validate_every=10"]
    command = ["train", "all", folder, "--out", out]
    with writer.served() as reader:
        status, printed, logged = zoomqa(*command, "--set", f"selector.reader={reader}", *settings)
        assert status == 0, logged
        (tmp_path / "log").write_text(printed + logged)
        assert "neither trained nor chose it" in printed
        assert "model-written" in printed
        assert saved_history(out / "steps" / "selector")[-1]["step"] > 0  # Episodes.
        # The default reader was right before, so it has nothing to gain.
        assert re.search(r"default reader .* on 4 questions: \+0.0", printed)
        assert printed.endswith(f"Use it with --model {out} --reader fast\n")

        test = split(load_dataset(out / "questions", unanswerable=True), [], 0.25, 0.4).test
        assert re.search(rf"refusals, fast reader .* on {len(test)} questions", printed)
        save_written(table := tmp_path / "test", test, reader, {})
        after = float(re.search(r"ROUGE-L, fast reader +([\d.]+)", printed)[1])
        report = json.loads(zoomqa("eval", table, "--json", "--model", out, "--reader", "fast")[1])
        assert report["metrics"]["rougeL"]["value"] == pytest.approx(after, abs=0.06)
        own, shipped = (load_calibration(each) for each in (out / "reader", SHIPPED / "fast"))
        assert own[0] not in shipped
        assert own[0].threshold == shipped[1].threshold
        answers = ZoomQA(out, reader="fast").predict(test[:4])
        assert any("book says" in (each.answer or "") for each in answers)

        monkeypatch.delattr(ModelRecipe, "fit")  # Every step is done.
        writer.before = lambda: pytest.fail("the questions are written")
        assert zoomqa(*command, "--resume")[1] == printed
