"""`zoomqa train selector`, in processes of its own."""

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

from support import EXAMPLES, SMALL_READER, STORY, ZOOMQA, addresses_used, survivors
from zoomqa import ZoomQA
from zoomqa.training.run import saved_scores

TRAIN = ["train", "selector", "--train", EXAMPLES / "train.csv", "--val", EXAMPLES / "val.csv"]
QUICK = ["--set", f"reader={SMALL_READER}", "sample_size=2", "batch_size=16", "validate_every=16"]
QUICK += ["warm_start=0"]


def history(out):
    record = out / "run.json"
    return json.loads(record.read_text())["history"] if record.exists() else []


def stop_midway(out, how):
    """Signals a long run after its first checkpoint. Gives its status, stderr and processes."""
    command = [*ZOOMQA, *TRAIN, "--out", out, *QUICK, "epochs=500"]
    # A test run in the background inherits an ignored SIGINT, and would pass that on.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with psutil.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    ) as process:
        deadline = time.monotonic() + 180
        while len(history(out)) < 3 and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.1)
        children = process.children(recursive=True)
        process.send_signal(how)
        errors = process.communicate(timeout=60)[1]
    assert len(history(out)) >= 3, errors
    assert len(children) > 2  # Ray's own.
    return process.returncode, errors, children


@pytest.mark.slow
def test_remote_workers_train_a_model_and_ray_stays_on_loopback(tmp_path):
    ZoomQA(reader=SMALL_READER)  # Downloads the models, which is not Ray's traffic.
    out = tmp_path / "model"
    command = [*ZOOMQA, *TRAIN, "--out", out, "--workers", "2", *QUICK, "epochs=1"]
    assert addresses_used(command, tmp_path) == {"loopback"}
    assert [row["step"] for row in history(out)] == [0, 0, 24, 36]  # Of 33 questions.
    assert (out / "learning-curve.png").read_bytes().startswith(b"\x89PNG")
    assert any(b"val_rougeL" in log.read_bytes() for log in (out / "tensorboard").iterdir())
    assert not list(out.rglob("*.pkl"))
    assert len(ZoomQA(out).ask("Why did the bridge fall?", STORY).evidence) <= 2


@pytest.mark.slow
def test_by_default_it_plays_one_epoch_exactly_and_begins_with_evals_figure(tmp_path, zoomqa):
    status, out, err = zoomqa(
        *TRAIN, "--out", tmp_path, "--set", f"reader={SMALL_READER}", "epochs=1"
    )
    assert status == 0
    assert [row["step"] for row in history(tmp_path)] == [0, 0, 0, 33]
    report = json.loads(zoomqa("eval", EXAMPLES / "val.csv", "--reader", SMALL_READER, "--json")[1])
    first = float(err.splitlines()[0].split()[-1])
    assert first == pytest.approx(report["metrics"]["rougeL"]["value"], abs=0.06)
    assert "noise" in out
    assert zoomqa(*TRAIN, "--out", tmp_path, "--resume", "--set", "epochs=1.5")[0] == 0
    assert history(tmp_path)[-1]["step"] == 50


@pytest.mark.slow
def test_a_killed_run_resumes_and_keeps_its_best_model(tmp_path, zoomqa, refusal):
    out = tmp_path / "model"
    for process in stop_midway(out, signal.SIGKILL)[2]:  # Ray's agents would take a minute to go.
        with suppress(psutil.NoSuchProcess):
            process.kill()
    before = history(out)
    assert (out / "checkpoints" / str(before[-1]["step"])).is_dir()
    assert "add --resume" in refusal(*TRAIN, "--out", out)
    assert "had sample_size=2" in refusal(
        *TRAIN, "--out", out, "--resume", "--set", "sample_size=3"
    )

    epochs = (before[-1]["step"] + 32) / 33
    status, printed, _ = zoomqa(*TRAIN, "--out", out, "--resume", "--set", f"epochs={epochs}")
    assert status == 0
    after = history(out)
    assert after[:-2] == before
    report = json.loads(zoomqa("eval", EXAMPLES / "val.csv", "--model", out, "--json")[1])
    best = max(row["val_rougeL"] for row in after)
    assert 100 * fmean(saved_scores(out)) == pytest.approx(best)
    told = float(re.search(r"ROUGE-L is ([\d.]+) against", printed)[1])
    assert report["metrics"]["rougeL"]["value"] == pytest.approx(told, abs=0.06)


@pytest.mark.slow
def test_ctrl_c_leaves_no_process(tmp_path):
    status, errors, children = stop_midway(tmp_path / "model", signal.SIGINT)
    assert survivors(children) == []
    assert status == 130
    assert "Traceback" not in errors


@pytest.mark.slow
def test_too_many_workers_fail_at_once_and_leave_no_process(tmp_path, refusal):
    before = set(psutil.Process().children(recursive=True))
    line = refusal(*TRAIN, "--out", tmp_path, "--workers", 1024, *QUICK, "batch_size=1024")
    assert "needs 1024 CPUs" in line
    assert survivors(set(psutil.Process().children(recursive=True)) - before) == []


def test_documents_that_leave_no_choice_are_refused(tmp_path, refusal):
    table = tmp_path / "table.csv"
    table.write_text("question,context,answer\nWho ran?,Tom ran.,Tom\n")
    arguments = ["train", "selector", "--train", table, "--val", table, "--out", tmp_path / "out"]
    assert "nothing to choose" in refusal(*arguments, *QUICK)
