"""The training loop on Ray Train's workers."""

import numpy as np
import psutil
import pytest
import torch

import toy
from support import ZOOMQA, addresses_used, train_model
from zoomqa import ZoomQA, ZoomQAError, load_dataset
from zoomqa.data.datasets import write_dataset
from zoomqa.settings.saved import SavedModel
from zoomqa.training.run import Run, saved_history

TRAIN, VAL = toy.examples(21), toy.examples(8, seed=1)  # Batches of 7 don't share evenly.


@pytest.mark.slow
def test_two_workers_make_the_same_updates_as_one_and_stay_on_loopback(tmp_path):
    """ConZNet, whose baseline is the mean reward of both workers' questions."""
    # Adam would blow rounding errors in a gradient of zero up into whole steps.
    changes = {"optimizer": "adadelta", "learning_rate": 5, "word_matches": False}
    settings = toy.settings_of("conznet", epochs=4, validate_every=4, target_words=1, **changes)
    write_dataset(table := tmp_path / "table.jsonl", TRAIN)
    (file := tmp_path / "settings.json").write_text(settings.model_dump_json())
    train_model(settings, load_dataset(table), VAL, tmp_path / "0", workers=0)
    data = ["--train", table, "--val", table, "--out", tmp_path / "2", "--settings", file]
    command = [*ZOOMQA, "train", "conznet", *data, "--workers", "2"]
    assert addresses_used(command, tmp_path) == {"loopback"}
    assert len(saved_history(tmp_path / "2")) == 1
    one, two = (SavedModel.load(tmp_path / name).weights() for name in "02")
    assert np.abs(one["zoom.score.weight"]).max() > 1e-3  # Only REINFORCE moves it from zero.
    for name in one:
        np.testing.assert_allclose(two[name], one[name], atol=1e-4, err_msg=name)


@pytest.mark.usefixtures("ray_cluster")
class TestOnOneCluster:
    def test_a_killed_worker_is_replaced(self, tmp_path, monkeypatch):
        record, killed = Run.record, []

        def record_and_kill(run, *arguments):
            if len(run.history) == 1:
                children = psutil.Process().children(recursive=True)
                killed.append(next(p for p in children if "RayTrainWorker" in str(p.cmdline())))
                killed[0].kill()
            return record(run, *arguments)

        monkeypatch.setattr(Run, "record", record_and_kill)
        changes = {"target_words": 1, "source_words": 14, "learning_rate": 0.02}
        settings = toy.settings_of("ishida-gru", epochs=20, validate_every=5, **changes)
        history = train_model(settings, TRAIN, VAL, tmp_path, workers=2)
        assert killed
        assert [row["step"] for row in history] == [105, 210, 315, 420]
        assert ZoomQA(tmp_path).ask(VAL[0].question, VAL[0].document).answer == VAL[0].answers[0]

    @pytest.mark.parametrize(
        ("asked", "cause"),
        [({"workers": 1000}, "needs 1000 CPUs"), ({"workers": 1, "gpus": 99}, "needs 99 GPUs")],
    )
    def test_more_than_the_cluster_has_is_refused(self, tmp_path, asked, cause):
        settings = toy.settings_of("proposed", batch_size=1000)
        with pytest.raises(ZoomQAError, match=cause):
            train_model(settings, toy.examples(1000), VAL, tmp_path, **asked)

    @pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
    def test_a_model_from_a_gpu_worker_answers(self, tmp_path):
        changes = {"target_words": 1, "source_words": 14, "learning_rate": 0.02}
        settings = toy.settings_of("proposed", epochs=25, validate_every=25, **changes)
        assert train_model(settings, TRAIN, VAL, tmp_path, gpus=1)[-1]["val_rougeL"] > 90
