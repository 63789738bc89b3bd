"""A real `zoomqa serve`, in a process of its own."""

import os
import tempfile
import time
from contextlib import contextmanager, suppress

import psutil
import requests

from support import SMALL_READER, ZOOMQA, free_port

KEY = "test-key"


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if result := condition():
                return result
        time.sleep(0.2)
    raise TimeoutError


def error_of(response):
    assert list(response.json()) == ["error"]
    assert response.json()["error"]["status"] == response.status_code
    return response.status_code, response.json()["error"]["message"]


class Server:
    def __init__(self, url, process, log=None):
        self.url, self.process, self.log = url, process, log

    def get(self, route):
        return requests.get(self.url + route, timeout=60)

    def call(self, method, route, **parameters):
        headers = {"Authorization": f"Bearer {KEY}"}
        return requests.request(
            method, self.url + route, params=parameters, headers=headers, timeout=60
        )

    def upload(self, path):
        return self.post(f"/v1/extract?format={path.suffix[1:]}", data=path.read_bytes())

    def post(self, route, body=None, headers=None, **options):
        headers = {"Authorization": f"Bearer {KEY}"} | (headers or {})
        return requests.post(self.url + route, json=body, headers=headers, timeout=180, **options)

    def ask(self, question, *texts, route="/v1/answer", **fields):
        documents = {"documents": [{"text": text} for text in texts]} if texts else {}
        return self.post(route, {"question": question, **documents, **fields})

    def replicas(self, stage):
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if f"ServeReplica:zoomqa:{stage}" in "".join(child.cmdline()):
                    found.append(child)
        return found

    def metric(self, name):
        lines = self.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


@contextmanager
def running_server(*arguments, key=KEY):
    port = free_port()
    command = [
        *ZOOMQA,
        "serve",
        "--port",
        str(port),
        "--reader",
        SMALL_READER,
        *map(str, arguments),
    ]
    environment = os.environ | {"ZOOMQA_API_KEY": key, "RAY_ADDRESS": "local"}
    with tempfile.NamedTemporaryFile("r") as log, open(log.name, "w") as errors:  # noqa: PTH123
        process = psutil.Popen(command, env=environment, stderr=errors)
        try:
            wait_until(lambda: "serving at" in log.read() or process.poll() is not None, 240)
            log.seek(0)
            assert process.poll() is None, log.read()
            yield Server(f"http://127.0.0.1:{port}", process, log)
        finally:
            if process.poll() is None:
                process.terminate()
                process.wait(120)
