"""`predict` and `eval` on Ray."""

import subprocess
import sys
import time

import psutil
import pytest

from support import EXAMPLES, SMALL_READER, STORY, TWO_NODES, ZOOMQA, write_lines
from zoomqa import load_dataset


def busy_workers(nodes):
    children = psutil.Process(nodes.pid).children(recursive=True)
    for child in children:
        try:
            title = " ".join(child.cmdline())
        except psutil.Error:
            continue
        if title.startswith("ray::MapWorker") and "submit" in title:
            yield child


@pytest.mark.slow
def test_two_nodes_give_the_same_answers_although_a_worker_is_killed(
    tmp_path, private_ray_env, zoomqa
):
    rows = [
        {"question": f"{opening}{example.question}", "context": STORY.read_text()}
        for opening in ("", "So: ")
        for example in load_dataset(EXAMPLES / "train.csv")[:24]
    ]
    table = write_lines(tmp_path / "table.jsonl", rows)
    command = ["predict", table, "--reader", SMALL_READER, "--sentences", "1", "--out"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", TWO_NODES], env=private_ray_env, **pipes) as nodes:
        on_ray = [tmp_path / "ray.jsonl", "--address", nodes.stdout.readline().strip()]
        with subprocess.Popen([*ZOOMQA, *command, *on_ray], env=private_ray_env) as run:
            while len(workers := list(busy_workers(nodes))) < 2:
                assert run.poll() is None
                time.sleep(0.3)
            assert len({worker.ppid() for worker in workers}) == 2  # One on each node.
            workers[0].kill()
        assert run.returncode == 0
    assert zoomqa(*command, tmp_path / "here.jsonl")[0] == 0
    assert (tmp_path / "ray.jsonl").read_text() == (tmp_path / "here.jsonl").read_text()


def test_a_fault_in_a_worker_is_one_line(ray_cluster, refusal, tmp_path):
    line = refusal("eval", EXAMPLES / "val.csv", "--workers", 1, "--index", tmp_path)
    assert line.endswith("there is no index here; make one with zoomqa index")
