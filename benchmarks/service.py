"""A `zoomqa serve` on loopback, for the benchmarks that load it."""

import os
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

import psutil
import requests

from zoomqa import Document
from zoomqa.core.machine import available_cores

CLIENTS = 16


class Server:
    def __init__(self, process: psutil.Popen, port: int) -> None:
        self._process, self.port, self.url = process, port, f"http://127.0.0.1:{port}"

    def post(self, route: str, **content: Any) -> requests.Response:
        return requests.post(f"{self.url}/v1/{route}", timeout=300, **content)

    def ask(self, question: str, document: Document, **fields: Any) -> dict[str, Any]:
        documents = [{"id": document.id, "text": document.text}]
        response = self.post(
            "answer", json={"question": question, "documents": documents, **fields}
        )
        response.raise_for_status()
        return response.json()

    def ask_all(self, jobs: Sequence[tuple[str, Document]]) -> list[dict[str, Any]]:
        with ThreadPoolExecutor(CLIENTS) as pool:
            return list(pool.map(lambda job: self.ask(*job), jobs))

    def replicas(self) -> dict[str, int]:
        return dict(Counter(name for name, _ in self._workers() if name != "ray"))

    def kill(self, deployment: str) -> None:
        next(process for name, process in self._workers() if name == deployment).kill()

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
    command = [sys.executable, "-m", "zoomqa", "serve", "--port", str(port), "--reader", "fast"]
    command += ["--set", "generation.threads=1", f"generation.max_replicas={available_cores()}"]
    command += ["generation.upscale_delay_s=5", *arguments]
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
