"""The recipes of the training loop, in this process."""

import json
import resource
import signal
from contextlib import contextmanager
from itertools import chain

import gymnasium
import numpy as np
import pytest

import toy
from support import EXAMPLES, SMALL_READER, STORY, train_model
from zoomqa import Document, Index, ZoomQA, ZoomQAError, load_dataset
from zoomqa.data.datasets import write_dataset
from zoomqa.data.examples import Example
from zoomqa.settings import ConZNetSettings, ReaderSettings, WhySettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.agtd import generated_examples
from zoomqa.training.networks import WhyModule
from zoomqa.training.plan import plan
from zoomqa.training.run import Run, saved_history

TRAIN, VAL = toy.examples(24), toy.examples(8, seed=1)
LEARNS = {"target_words": 1, "source_words": 14, "learning_rate": 0.02}


def train(out, variant="proposed", resume=False, **changes):
    settings = toy.settings_of(variant, **LEARNS | changes)
    return train_model(settings, TRAIN, VAL, out, workers=0, resume=resume)


@pytest.mark.parametrize("variant", ["proposed-avginit", "conznet"])
def test_a_trained_network_works_in_eval_and_as_the_environments_reader(tmp_path, variant, zoomqa):
    model, table = tmp_path / "model", tmp_path / "val.jsonl"
    train(model, variant, epochs=20, validate_every=10)
    write_dataset(table, VAL)
    report = json.loads(zoomqa("eval", table, "--model", model, "--json")[1])
    assert report["metrics"]["rougeL"]["value"] == 100
    assert {path.suffix for path in model.glob("*.*")} <= {".json", ".safetensors", ".png", ""}

    env = gymnasium.make("zoomqa_envs:RegionSelection-v1", dataset=table, reader=str(model))
    observation, _ = env.reset(seed=0)
    rewards = [env.step(pick)[1] for pick in np.flatnonzero(observation["action_mask"])]
    assert rewards[-1] > 0


def test_japanese_is_learned_and_written_without_spaces(tmp_path):
    causes = ["大雨", "強風", "地震", "大雪"]
    examples = [
        Example(
            c, "なぜ中止された？", Document(c, f"朝が来た。{c}のため中止された。"), (f"{c}のため",)
        )
        for c in causes
    ]
    settings = toy.settings_of("proposed", epochs=60, validate_every=60, learning_rate=0.02)
    train_model(settings, examples, examples, tmp_path, workers=0)
    assert [a.answer for a in ZoomQA(tmp_path).predict(examples)] == [f"{c}のため" for c in causes]


@pytest.mark.slow
def test_fine_tuning_every_weight_teaches_the_reader_a_style(tmp_path):
    """test_refusals.py shows that an adapter learns."""
    # Enough animals that copying is easier than learning them by heart.
    animals = "fox owl hen bee dog cat horse sheep goat mouse wolf bear duck frog deer rabbit"
    examples = [
        Example(a, "Who hid?", Document(a, f"The {a} hid."), (f"answer: {a}",))
        for a in animals.split()
    ]
    settings = ReaderSettings(reader=SMALL_READER, method="full", selector="bm25")
    settings = settings.with_changes(epochs=10, validate_every=10, learning_rate=4e-4)
    before, after = train_model(settings, examples, examples, tmp_path, workers=0)
    assert after["val_perplexity"] < before["val_perplexity"]
    qa = ZoomQA(tmp_path)
    assert qa.ask("Who hid?", Document("d", "The cow hid.")).answer == "answer: cow"
    assert qa.ask("Who sang?", Document("d", "At dusk the owl sang.")).answer.startswith("answer:")
    assert not (tmp_path / "reader" / "adapter_config.json").exists()


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    train(tmp_path / "whole", epochs=3, dropout=0.1)
    record = Run.record

    def interrupted(run, *arguments):
        record(run, *arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Run, "record", interrupted)
        train(tmp_path / "broken", epochs=3, dropout=0.1)
    assert len(train(tmp_path / "broken", epochs=3, dropout=0.1, resume=True)) == 3
    whole, broken = (SavedModel.load(tmp_path / name).weights() for name in ("whole", "broken"))
    np.testing.assert_equal(broken, whole)


def test_a_run_from_before_a_setting_resumes_as_it_began(tmp_path, zoomqa):
    later = {"pretrain_epochs": 0, "sentence_matches": False}
    later |= {"continuation": False, "block_trigrams": False}
    out, table = tmp_path / "run", tmp_path / "table.jsonl"
    write_dataset(table, TRAIN)
    examples, settings = load_dataset(table), toy.settings_of("conznet", epochs=1, **later)
    train_model(settings, examples, examples, out, workers=0)
    for file in (out / "run.json", out / "model.json"):
        saved = json.loads(file.read_text())
        saved["settings"] = {n: v for n, v in saved["settings"].items() if n not in later}
        file.write_text(json.dumps(saved))
    assert SavedModel.load(out).settings == settings
    options = ["--train", table, "--val", table, "--out", out, "--workers", 0, "--resume"]
    assert zoomqa("train", "conznet", *options, "--set", "epochs=2")[0] == 0
    assert [row["step"] for row in saved_history(out)] == [24, 48]


@contextmanager
def no_room():
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    on_overflow = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limit[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        signal.signal(signal.SIGXFSZ, on_overflow)


@pytest.mark.parametrize("fault", ["not a finite number", "can't write a checkpoint"])
def test_a_nan_or_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch, fault):
    record, forward, save = Run.record, WhyModule.forward, WhyModule.save

    def cramped_save(*arguments):
        with no_room():
            save(*arguments)

    def nan_forward(*arguments):
        return {"loss": forward(*arguments)["loss"] * np.nan}

    def then_fail(*arguments):
        broken = ("forward", nan_forward) if "finite" in fault else ("save", cramped_save)
        patch.setattr(WhyModule, *broken)
        return record(*arguments)

    with monkeypatch.context() as patch, pytest.raises(ZoomQAError, match=fault):
        patch.setattr(Run, "record", then_fail)
        train(tmp_path, epochs=3)
    assert ZoomQA(tmp_path).ask("Why?", VAL[0].document).evidence
    assert [row["step"] for row in train(tmp_path, epochs=3, resume=True)] == [48, 72, 96]


def test_the_learning_rate_halves_when_perplexity_rises(tmp_path, monkeypatch):
    from zoomqa.training.loop import _Trainer

    perplexities, rates = iter([9.0, 8.0, 8.5, 7.0, 7.5, 6.0]), []

    def validate(trainer):
        rates.append(trainer._optimizer.param_groups[0]["lr"])
        return {"val_perplexity": next(perplexities)}, []

    monkeypatch.setattr(_Trainer, "_validate", validate)
    train(tmp_path, "ishida-gru", epochs=6)
    assert rates == [0.02, 0.02, 0.02, 0.01, 0.01, 0.005]


def test_batches_hold_like_lengths_and_every_question_once():
    lengths = [(number % 4,) for number in range(64)]
    updates = plan(lengths, ConZNetSettings(batch_size=8, epochs=1, pretrain_epochs=0))
    assert sorted(chain.from_iterable(update.questions for update in updates)) == list(range(64))
    assert all(len({lengths[question] for question in update.questions}) == 1 for update in updates)


def test_agtd_turns_relations_into_questions_and_leaves_out_the_validation_text(location):
    mill = Document("mill", "Night came. The mill stopped because the river froze. Nobody knew.")
    dam = Document("dam", "The dam broke because the rain was heavy.")
    train, val = ([Example("1", "Why?", document, ("a",))] for document in (mill, dam))
    index = Index(location)
    index.update(mill, dam)
    for source in (index, None):
        (made,) = generated_examples(5, train, val, source)
        assert (made.question, made.answers) == ("Why The mill stopped?", ("the river froze",))
        assert made.document.text == mill.text


def test_the_paper_preset_gives_way_to_a_given_setting():
    settings = ConZNetSettings.of({"preset": "paper", "epochs": 2})
    assert (settings.optimizer, settings.hidden_size, settings.epochs) == ("adadelta", 100, 2)


def test_a_network_keeps_the_selector_that_it_learned_from(tmp_path):
    examples = load_dataset(EXAMPLES / "val.csv")
    settings = WhySettings.of(toy.SIZES | {"epochs": 0, "sample_size": 3})
    train_model(settings, examples, examples, tmp_path, workers=0)
    own, default = (
        ZoomQA(model, reader=str(tmp_path), sentences=3).ask("Why did it fail?", STORY).evidence
        for model in (tmp_path, None)
    )
    assert own == default
