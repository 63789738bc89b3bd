"""Loads a `zoomqa serve` that it starts itself, on loopback, with a fixed number of requests.

python benchmarks/load.py speed DATASET     latency, throughput and scaling, beside the library's
python benchmarks/load.py memory DATASET    memory over many requests, each with a new document
"""

import argparse
import os
import random
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from statistics import median
from typing import Any

import psutil
import requests

from zoomqa import Document, ZoomQA, load_dataset
from zoomqa.data.examples import Example

CLIENTS = 16


class Server:
    def __init__(self, process: psutil.Popen, port: int) -> None:
        self._process, self.url = process, f"http://127.0.0.1:{port}"

    def ask(self, question: str, document: Document) -> dict[str, Any]:
        documents = [{"id": document.id, "text": document.text}]
        body: dict[str, Any] = {"question": question, "documents": documents}
        response = requests.post(f"{self.url}/v1/answer", json=body, timeout=300)
        response.raise_for_status()
        return response.json()

    def ask_all(self, jobs: Sequence[tuple[str, Document]]) -> list[dict[str, Any]]:
        with ThreadPoolExecutor(CLIENTS) as pool:
            return list(pool.map(lambda job: self.ask(*job), jobs))

    def replicas(self) -> dict[str, int]:
        return dict(Counter(name for name, _ in self._workers() if name != "ray"))

    def memory(self) -> dict[str, int]:
        """MiB that only these processes hold."""
        totals: Counter[str] = Counter()
        for name, process in self._workers():
            with suppress(psutil.Error):
                totals[name] += process.memory_full_info().uss >> 20
        return {**totals, "all": totals.total()}

    def _workers(self) -> Iterator[tuple[str, psutil.Process]]:
        for child in self._process.children(recursive=True):
            with suppress(psutil.Error):
                title = "".join(child.cmdline()).partition("ServeReplica:zoomqa:")[2]
                yield title.partition(".")[0] or "ray", child


@contextmanager
def running_server(*arguments: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "zoomqa", "serve", "--port", str(port), *arguments]
    environment = os.environ | {"ZOOMQA_API_KEY": "", "RAY_ADDRESS": "local"}
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            server = Server(process, port)
            for _ in range(300):
                with suppress(requests.RequestException):
                    if requests.get(f"{server.url}/healthz", timeout=10).ok:
                        break
                time.sleep(1)
            yield server
        finally:
            process.terminate()


def speed(examples: list[Example], count: int, reader: str) -> None:
    examples = random.Random(0).sample(examples, count)
    jobs = [(example.question, example.document) for example in examples]
    qa = ZoomQA(reader=reader, sentences=5)
    started = time.perf_counter()
    expected = [answer.to_dict() for answer in qa.predict(examples)]
    predict_rate = count / (time.perf_counter() - started)
    with running_server(
        "--reader", reader, "--sentences", "5", "--set", "generation.downscale_delay_s=20"
    ) as server:
        for document in {document for _, document in jobs[:40]}:
            server.ask("Who is there?", document)
        here: list[float] = []
        there: list[float] = []
        for job in jobs[:40]:
            for times, ask in ((here, qa.ask), (there, server.ask)):
                started = time.perf_counter()
                ask(*job)
                times.append(1000 * (time.perf_counter() - started))
        print(f"median: {median(here):.0f} ms in process, {median(there):.0f} ms over HTTP")
        print(f"predict: {predict_rate:.2f} a second; replicas before load: {server.replicas()}")
        for name in ("while scaling up", "scaled up"):
            started = time.perf_counter()
            answers = server.ask_all(jobs)
            rate = count / (time.perf_counter() - started)
            same = sum(
                ours["answer"] == theirs["answer"]
                for ours, theirs in zip(answers, expected, strict=True)
            )
            print(
                f"{CLIENTS} clients, {name}: {rate:.2f} a second ({rate / predict_rate:.0%}), "
                f"{same} of {count} answers as predict's, replicas {server.replicas()}",
                flush=True,
            )
        time.sleep(45)
        print(f"replicas 45 s later: {server.replicas()}")


def memory(examples: list[Example], count: int, reader: str) -> None:
    generator = random.Random(0)
    fixed = [
        "retrieval.max_replicas=1",
        "selection.max_replicas=1",
        "generation.min_replicas=2",
        "generation.max_replicas=2",
    ]

    def job(number: int) -> tuple[str, Document]:
        example = generator.choice(examples)
        start = generator.randrange(len(example.document.text) // 2)
        return example.question, Document(
            "d", f"Copy {number}. {example.document.text[start:][:1500]}"
        )

    with running_server("--reader", reader, "--sentences", "2", "--set", *fixed) as server:
        step = count // 10
        for done in range(step, count + 1, step):
            server.ask_all([job(number) for number in range(done - step, done)])
            print(f"{done:>6} requests, MiB: {server.memory()}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "memory"])
    parser.add_argument("dataset")
    parser.add_argument("--requests", type=int)
    options = parser.parse_args()
    examples = load_dataset(options.dataset)
    if options.part == "speed":
        speed(examples, options.requests or 400, "google/flan-t5-base")
    else:
        memory(examples, options.requests or 5000, "google/flan-t5-small")


if __name__ == "__main__":
    main()
