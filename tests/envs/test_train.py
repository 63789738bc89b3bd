"""`zoomqa train selector`, from the command line."""

import json
import re
import signal
import subprocess
import time
from contextlib import suppress
from functools import partial
from statistics import fmean

import psutil
import pytest

import toy
from support import EXAMPLES, SMALL_READER, STORY, ZOOMQA, addresses_used, survivors
from zoomqa import EvidenceSelector
from zoomqa.data.datasets import write_dataset
from zoomqa.training.run import saved_history, saved_scores

# With no reader. The toy documents have two to four sentences.
QUICK = ["--set", "metric=val_recall", "sample_size=1", "batch_size=16", "validate_every=16"]
QUICK += ["warm_start=0"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def train(tmp_path, out):
    """The command's first arguments, with 33 training questions."""
    write_dataset(table := tmp_path / "train.jsonl", toy.examples(33))
    write_dataset(val := tmp_path / "val.jsonl", toy.examples(4, seed=1))
    return ["train", "selector", "--train", table, "--val", val, "--out", out]


def stop_midway(arguments, out, how):
    """Signals a long run after a new checkpoint. Gives its status, stderr and processes."""
    rows = max(len(saved_history(out)), 2) + 1  # The first two are from before any episode.
    # A test run in the background inherits an ignored SIGINT, and would pass that on.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(
        [*ZOOMQA, *arguments], stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    ) as process:
        deadline = time.monotonic() + 180
        while len(saved_history(out)) < rows and time.monotonic() < deadline:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.1)
        children = process.children(recursive=True)
        process.send_signal(how)
        errors = process.communicate(timeout=60)[1]
    assert len(saved_history(out)) >= rows, errors
    assert len(children) > 2  # Ray's own.
    return process.returncode, errors, children


@pytest.mark.slow
def test_remote_workers_train_a_model_and_ray_stays_on_loopback(train, out, tmp_path):
    EvidenceSelector()._selector.warm_up()  # Downloads the models, which is not Ray's traffic.
    command = [*ZOOMQA, *train, "--workers", "2", *QUICK, "epochs=1"]
    assert addresses_used(command, tmp_path) == {"loopback"}
    assert [row["step"] for row in saved_history(out)] == [0, 0, 24, 36]
    assert (out / "learning-curve.png").read_bytes().startswith(b"\x89PNG")
    assert any(b"val_recall" in log.read_bytes() for log in (out / "tensorboard").iterdir())
    assert not list(out.rglob("*.pkl"))
    assert len(EvidenceSelector(out).select("Why did the bridge fall?", STORY)) == 1


@pytest.mark.slow
def test_a_killed_run_resumes_and_ctrl_c_leaves_no_process(train, out, refusal):
    for process in stop_midway([*train, *QUICK, "epochs=500"], out, signal.SIGKILL)[2]:
        with suppress(psutil.NoSuchProcess):
            process.kill()  # Ray's agents would take a minute to go.
    before = saved_history(out)
    assert (out / "checkpoints" / str(before[-1]["step"])).is_dir()
    assert "add --resume" in refusal(*train, *QUICK)
    assert "had seed=0" in refusal(*train, "--resume", "--set", "seed=1")

    status, errors, children = stop_midway([*train, "--resume"], out, signal.SIGINT)
    assert survivors(children) == []
    assert status == 130
    assert "Traceback" not in errors
    after = saved_history(out)
    assert after[: len(before)] == before
    assert after[len(before)]["step"] == before[-1]["step"] + 16


def test_it_plays_exactly_its_epochs_and_reports_what_eval_would(ray_cluster, train, out, zoomqa):
    def rouge_of_eval(*options):
        report = json.loads(zoomqa("eval", EXAMPLES / "val.csv", "--json", *options)[1])
        return pytest.approx(report["metrics"]["rougeL"]["value"], abs=0.06)

    train += ["--val", EXAMPLES / "val.csv"]
    settings = [f"reader={SMALL_READER}", "sample_size=1", "epochs=1"]
    status, printed, logged = zoomqa(*train, "--set", *settings)
    assert status == 0
    history = saved_history(out)
    assert [row["step"] for row in history] == [0, 0, 0, 33]
    assert 100 * fmean(saved_scores(out)) == pytest.approx(max(r["val_rougeL"] for r in history))
    assert float(logged.splitlines()[0].split()[-1]) == rouge_of_eval("--reader", SMALL_READER)
    told = float(re.search(r"ROUGE-L is ([\d.]+) against", printed)[1])
    assert told == rouge_of_eval("--model", out)
    assert "noise" in printed


def test_a_finished_run_goes_on_with_more_epochs(ray_cluster, train, out, zoomqa):
    assert zoomqa(*train, *QUICK, "batch_size=64", "epochs=1")[0] == 0
    assert zoomqa(*train, "--resume", "--set", "epochs=1.5")[0] == 0
    assert [row["step"] for row in saved_history(out)] == [0, 0, 33, 50]


def test_too_many_workers_fail_at_once(ray_cluster, train, refusal):
    assert "needs 1024 CPUs" in refusal(*train, "--workers", 1024, *QUICK, "batch_size=1024")


def test_documents_that_leave_no_choice_are_refused(train, refusal):
    assert "nothing to choose" in refusal(*train, *QUICK, "sample_size=4")
