"""The service's latency and throughput beside the library's, with the fast reader.

python benchmarks/load.py DATASET [--requests N]

It starts a `zoomqa serve` of its own on loopback. Each request brings its whole document.
"""

import argparse
import os
import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from statistics import median
from typing import Any

import requests

from zoomqa import Document, ZoomQA, load_dataset
from zoomqa.core.machine import available_cores

CLIENTS = 16
TIMED_ALONE = 20  # The questions that are also asked one at a time.


@contextmanager
def running_server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "zoomqa", "serve", "--port", str(port), "--reader", "fast"]
    command += ["--set", "generation.threads=1", f"generation.max_replicas={available_cores()}"]
    command += ["generation.upscale_delay_s=5"]
    environment = os.environ | {"ZOOMQA_API_KEY": "", "RAY_ADDRESS": "local"}
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(300):
                with suppress(requests.RequestException):
                    if requests.get(f"{url}/healthz", timeout=10).ok:
                        break
                time.sleep(1)
            yield url
        finally:
            process.terminate()


def ask(url: str, question: str, document: Document) -> str | None:
    documents = [{"id": document.id, "text": document.text}]
    body: dict[str, Any] = {"question": question, "documents": documents}
    response = requests.post(f"{url}/v1/answer", json=body, timeout=300)
    response.raise_for_status()
    return response.json()["answer"]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--requests", type=int, default=200)
    options = parser.parse_args()
    examples = random.Random(0).sample(load_dataset(options.dataset), options.requests)
    jobs = [(example.question, example.document) for example in examples]
    qa, expected = ZoomQA(reader="fast"), list[str | None]()
    predicting = seconds(lambda: expected.extend(each.answer for each in qa.predict(examples)))
    print(f"predict: {len(jobs) / predicting:.2f} a second")
    with running_server() as url, ThreadPoolExecutor(CLIENTS) as pool:
        for job in jobs[:TIMED_ALONE]:  # So that its caches hold what the library's do.
            ask(url, *job)
        for name, way in (("in process", qa.ask), ("over HTTP", partial(ask, url))):
            times = [seconds(partial(way, *job)) for job in jobs[:TIMED_ALONE]]
            print(f"{name}: a median of {median(times):.2f} s")
        for name in ("while scaling up", "scaled up"):
            started = time.perf_counter()
            answers = list(pool.map(lambda job: ask(url, *job), jobs))
            rate = len(jobs) / (time.perf_counter() - started)
            same = sum(ours == theirs for ours, theirs in zip(answers, expected, strict=True))
            print(f"{CLIENTS} clients, {name}: {rate:.2f} a second, {same} answers as predict's")


if __name__ == "__main__":
    main()
