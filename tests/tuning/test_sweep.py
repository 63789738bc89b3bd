"""`zoomqa tune`, on real Ray."""

import csv
import shlex
import subprocess
import sys
import time

import numpy as np
import pytest

import toy
from support import STORY, TWO_NODES, ZOOMQA
from zoomqa import Index, ZoomQA
from zoomqa.core.machine import available_cores
from zoomqa.data.datasets import write_dataset
from zoomqa.settings.saved import SavedModel
from zoomqa_tuning.record import Sweep

TINY = ["vectors=random", "dimensions=16", "batch_size=8", "target_words=1", "source_words=14"]
TINY += ["selector=all", "variant=ishida-gru", "dropout=0"]
# A trial's process spends most of its life importing. In turn, all trials use the same one.
IN_TURN = ["--cpus", available_cores()]


@pytest.fixture
def tune(tmp_path):
    """The arguments of a sweep over this space, into `out`."""
    write_dataset(table := tmp_path / "table.jsonl", toy.examples(24))

    def arguments(space, *more):
        (tmp_path / "space.yaml").write_text(space)
        data = ["--train", table, "--val", table, "--out", tmp_path / "out"]
        return ["tune", "why", *data, "--space", tmp_path / "space.yaml", "--set", *TINY, *more]

    return arguments


def trials(tmp_path):
    sweep = Sweep.load(tmp_path / "out")
    return sweep.trials if sweep else []


@pytest.mark.slow
def test_a_killed_sweep_on_two_nodes_resumes_without_repeating(tmp_path, tune, private_ray_env):
    arguments = tune("seed: {low: 1, high: 10000}", "epochs=4", "--no-early-stopping")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", TWO_NODES], env=private_ray_env, **pipes) as nodes:
        command = [*ZOOMQA, *arguments, "--address", nodes.stdout.readline().strip(), "--trials"]
        with subprocess.Popen([*command, "200"], env=private_ray_env) as first:
            while len({t.node for t in trials(tmp_path) if t.state == "finished"}) < 2:
                assert first.poll() is None
                time.sleep(0.05)
            first.kill()
        killed = Sweep.load(tmp_path / "out")
        done = [trial for trial in killed.trials if trial.state == "finished"]
        before, count = [killed.history(trial) for trial in done], len(killed.trials) + 2
        resume = [*command, str(count), "--resume"]
        result = subprocess.run(resume, env=private_ray_env, capture_output=True, timeout=300)
    assert result.returncode == 0, result.stderr
    sweep = Sweep.load(tmp_path / "out")
    assert [sweep.history(trial) for trial in done] == before  # Down to the seconds they took.
    assert [len(sweep.history(trial)) for trial in sweep.trials] == [4] * count


@pytest.mark.usefixtures("ray_cluster")
class TestOnOneCluster:
    def test_the_best_is_kept_the_bad_are_stopped_and_a_crash_is_reported(
        self, tmp_path, tune, zoomqa
    ):
        space = "learning_rate: [0.02, 1e30, 1e-8]"
        options = ["epochs=20", "validate_every=4", "--search", "grid", *IN_TURN]
        status, out, err = zoomqa(*tune(space, *options))
        assert status == 0, err
        states = {trial.choice["learning_rate"]: trial.state for trial in trials(tmp_path)}
        assert (states[1e30], states[1e-8]) == ("failed", "stopped")
        with (tmp_path / "out" / "trials.csv").open() as file:
            best, *_, crashed = csv.DictReader(file)
        assert float(best["learning_rate"]) > 0.01
        assert "not a finite number" in crashed["error"]
        assert out.split()[0] == "rank"
        page = (tmp_path / "out" / "report.html").read_text()
        assert page.count('src="data:image/png') == page.count("src=") == 2
        assert not list((tmp_path / "out").rglob("*.pkl"))

        example = toy.examples(1, seed=5)[0]
        assert next(ZoomQA(tmp_path / "out").predict([example])).answer == example.answers[0]
        (command,) = (line for line in out.splitlines() if line.startswith("To repeat"))
        assert zoomqa(*shlex.split(command.partition("zoomqa ")[2]))[0] == 0
        swept, again = (SavedModel.load(tmp_path / n).weights() for n in ("out", "out-again"))
        for name in swept:
            np.testing.assert_allclose(again[name], swept[name], atol=0.02, err_msg=name)

    def test_optuna_resumes_with_more_trials_and_paths_are_relative_to_the_command(
        self, tmp_path, tune, zoomqa, monkeypatch
    ):
        monkeypatch.chdir(tmp_path)
        SavedModel.load(None).copy_to(tmp_path / "mine")
        Index("index").update(STORY)
        # None has any effect, but `passages` makes each trial prepare anew, from those paths.
        space = "alpha: {low: 0.1, high: 0.9}\npassages: {low: 1, high: 1000}"
        options = ["selector=mine", "epochs=1", "--index", "index", "--search", "optuna"]
        arguments = tune(space, *options, *IN_TURN)
        status, _, err = zoomqa(*arguments, "--trials", 1)
        assert status == 0, err
        (first,) = trials(tmp_path)
        assert "Within noise of the best: 1 " in zoomqa(*arguments, "--trials", 2, "--resume")[1]
        assert trials(tmp_path)[0] == first
        assert [trial.state for trial in trials(tmp_path)] == ["finished"] * 2

    def test_if_all_fail_it_says_why(self, tune, zoomqa):
        status, _, err = zoomqa(*tune("learning_rate: [1e30]"))
        assert status == 1
        assert "all 1 trials failed; the first: the loss is not a finite number" in err

    def test_trials_with_two_workers_each_go_on_after_an_early_stop(self, tmp_path, tune, zoomqa):
        space = "learning_rate: [0.02, 1e-8, 0.03]"
        assert zoomqa(*tune(space, "epochs=2", "--search", "grid", "--workers", 2))[0] == 0
        assert [t.state for t in trials(tmp_path)] == ["finished", "stopped", "finished"]

    def test_a_trial_too_large_for_the_cluster_is_refused(self, tune, refusal):
        assert "a trial needs 99 GPUs" in refusal(*tune("seed: [1]", "--gpus", 99))

    def test_the_selector_is_swept_with_remote_runners(self, tmp_path, zoomqa):
        write_dataset(table := tmp_path / "table.jsonl", toy.examples(8))
        (tmp_path / "space.yaml").write_text("word_price: [0, 0.01]")
        data = ["--train", table, "--val", table, "--out", tmp_path / "out"]
        options = ["--space", tmp_path / "space.yaml", "--workers", 1, *IN_TURN]
        quick = ["--set", "metric=val_recall", "sample_size=1", "epochs=1", "batch_size=8"]
        assert zoomqa("tune", "selector", *data, *options, *quick)[0] == 0
        sweep = Sweep.load(tmp_path / "out")
        lasts = [sweep.history(trial)[-1] for trial in sweep.trials]
        assert [row["step"] for row in lasts] == [8, 8]
        assert lasts[0]["val_reward"] != lasts[1]["val_reward"]
