"""Loads a `zoomqa serve` that it starts itself, with the default model.

python benchmarks/load.py speed DATASET           latency and throughput, beside the library's
python benchmarks/load.py beside DATASET --pdf F  a small request, beside large and abandoned ones
python benchmarks/load.py mixed DATASET --pdf F   ten minutes, with each kind of replica killed once
"""

import argparse
import http.client
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from service import CLIENTS, Server, running_server

from zoomqa import Document, ZoomQA, load_dataset
from zoomqa.data.examples import Example
from zoomqa_serve.settings import DEPLOYMENTS, ServiceSettings

LIMITS = ServiceSettings()
MINUTES = 10


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def speed(examples: list[Example], number: int) -> None:
    examples = random.Random(0).sample(examples, number)
    jobs = [(example.question, example.document) for example in examples]
    qa, expected = ZoomQA(reader="fast"), list[str | None]()
    predict_rate = number / seconds(lambda: expected.extend(a.answer for a in qa.predict(examples)))
    with running_server() as server:
        for job in jobs[:20]:
            server.ask(*job)
        times = [[seconds(partial(ask, *job)) for ask in (qa.ask, server.ask)] for job in jobs[:20]]
        here, there = map(median, zip(*times, strict=True))
        print(f"median: {here:.2f} s in process, {there:.2f} s over HTTP")
        print(f"predict: {predict_rate:.2f} a second; replicas before load: {server.replicas()}")
        for name in ("while scaling up", "scaled up"):
            started = time.perf_counter()
            answers = [answer["answer"] for answer in server.ask_all(jobs)]
            rate = number / (time.perf_counter() - started)
            same = sum(ours == theirs for ours, theirs in zip(answers, expected, strict=True))
            print(
                f"{CLIENTS} clients, {name}: {rate:.2f} a second ({rate / predict_rate:.0%}), "
                f"{same} of {number} answers as predict's, replicas {server.replicas()}",
                flush=True,
            )


def new_text(examples: list[Example], characters: int, seed: int) -> Document:
    """Of the set's paragraphs in a new order, so that no cache has it."""
    documents = dict.fromkeys(example.document for example in examples)
    paragraphs = [p for document in documents for p in document.text.split("\n\n")]
    chosen = random.Random(seed).choices(paragraphs, k=characters // 50)
    return Document("d", "\n\n".join([f"Copy {seed}.", *chosen])[:characters])


@contextmanager
def repeating(*works: Callable[[int], object]) -> Iterator[None]:
    """Each runs again and again, with a number that is new each time."""
    enough, numbers = threading.Event(), count()

    def repeat(work: Callable[[int], object]) -> None:
        while not enough.is_set():
            work(next(numbers))

    with ThreadPoolExecutor(len(works)) as pool:
        running = [pool.submit(repeat, work) for work in works]
        try:
            yield
        finally:
            enough.set()
    for each in running:
        each.result()


def abandon(server: Server, pdf: bytes) -> None:
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", "/v1/extract?format=pdf", pdf)
    time.sleep(1)
    connection.close()


def beside(examples: list[Example], pdf: bytes) -> None:
    question, small = examples[0].question, new_text(examples, 2000, -1)
    largest = [new_text(examples, LIMITS.max_characters, seed) for seed in range(8)]
    with running_server() as server:
        loads: dict[str, list[Callable[[int], object]]] = {
            "alone": [lambda _: time.sleep(0.1)],
            "the longest document": [lambda n: server.ask(question, largest[n % 8])],
            "that, with 100 sentences and 20 answers": [
                lambda n: server.ask(question, largest[n % 8], sentences=100, top=20)
            ],
            "ten uploads, abandoned again and again": [lambda _: abandon(server, pdf)] * 10,
        }
        server.ask(question, small)
        for name, works in loads.items():
            with repeating(*works):
                times = [seconds(lambda: server.ask(question, small)) for _ in range(30)]
            print(f"{name}: median {median(times):.2f} s, slowest {max(times):.2f} s", flush=True)


def mixed(examples: list[Example], pdf: bytes) -> None:
    outcomes: list[tuple[str, int]] = []
    killed = ["nothing"]
    with running_server() as server:

        def post(route: str, **content: object) -> dict[str, str]:
            response = server.post(route, **content)
            outcomes.append((killed[-1], response.status_code))
            time.sleep(float(response.headers.get("Retry-After", 0)))
            return response.json()

        def ask(number: int, characters: int, route: str = "answer", **fields: int) -> None:
            documents = [{"text": new_text(examples, characters, number).text}]
            question = examples[number % len(examples)].question
            post(route, json={"question": question, "documents": documents, **fields})

        def upload(number: int) -> None:
            if handle := post("extract?format=pdf", data=pdf).get("handle"):
                post("answer", json={"question": "What is it?", "documents": [{"handle": handle}]})

        small = [partial(ask, characters=3000)] * 3
        large: list[Callable[[int], None]] = [
            partial(ask, characters=300_000),
            partial(ask, characters=3000, top=2),
            upload,
        ]
        with repeating(*small, partial(ask, characters=10_000, route="select"), *large):
            victims = dict(enumerate([*DEPLOYMENTS, "ingress"], start=2))
            for minute in range(1, MINUTES + 1):
                time.sleep(60)
                print(f"minute {minute}, MiB: {server.memory()} {server.replicas()}", flush=True)
                if minute in victims:
                    killed.append(victims[minute])
                    server.kill(victims[minute])
    for (victim, status), number in Counter(outcomes).items():
        print(f"after killing {victim}: {number} with status {status}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "beside", "mixed"])
    parser.add_argument("dataset")
    parser.add_argument("--pdf", type=Path, help="a long one, to upload")
    parser.add_argument("--requests", type=int, default=200)
    options = parser.parse_args()
    examples = load_dataset(options.dataset)
    if options.part == "speed":
        speed(examples, options.requests)
    else:
        {"beside": beside, "mixed": mixed}[options.part](examples, options.pdf.read_bytes())


if __name__ == "__main__":
    main()
