"""What several test modules share."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from zoomqa import Reader, Reading
from zoomqa.recipes import recipe_for
from zoomqa.selectors.features import all_features
from zoomqa.selectors.scorer import probabilities

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
STORY = EXAMPLES / "kestrel-valley.md"
SMALL_READER = "google/flan-t5-small"
SMALL_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
ZOOMQA = [sys.executable, "-m", "zoomqa"]
FEATURES = all_features()
TWO_NODES = """
import sys
from ray.cluster_utils import Cluster
cluster = Cluster()
for _ in range(2):
    cluster.add_node(num_cpus=1, object_store_memory=100 << 20, include_dashboard=False)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""


class EchoReader(Reader):
    """Answers with its context, and keeps every call."""

    def __init__(self):
        self.calls = []

    def read(self, questions, contexts):
        self.calls.append(list(contexts))
        return [Reading(context) for context in contexts]


class Says(Reader):
    """Gives the same reading of anything."""

    def __init__(self, *text, **figures):
        self.reading = Reading(*text, **figures)

    def read(self, questions, contexts):
        return [self.reading] * len(questions)


def scored_by(scorer, features):
    """As it runs in answering, without torch."""
    return probabilities(scorer.weights(), features, scorer.features)


def train_model(settings, *data, **options):
    return recipe_for(settings).fit(*data, **options)


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def proxy(location, change, tls=None, port=0):
    """A front for the real server. `change(request, forward)` gives a status and a body."""
    upstream, _, name = location.rpartition("/")

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None

            def forward():
                headers = {"Content-Type": self.headers["Content-Type"]}
                request = urllib.request.Request(
                    upstream + self.path, self.body, headers, method=self.command
                )
                try:
                    with urllib.request.urlopen(request) as response:
                        return response.status, json.load(response)
                except urllib.error.HTTPError as error:
                    return error.code, json.load(error)

            status, body = change(self, forward)
            with suppress(ConnectionError):  # The client may have timed out.
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        do_GET = do_POST = do_PUT = do_DELETE = handle_any

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/{name}"
        finally:
            server.shutdown()


def addresses_used(command, folder):
    """Runs it, and gives every address that it or a child listened on or sent to."""
    if not shutil.which("strace"):
        missing("strace")
    trace = folder / "trace"
    strace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=bind,connect,sendto", "-o", trace]
    result = subprocess.run([*strace, *command], capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stderr
    addresses = re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', trace.read_text())
    return {"loopback" if a in ("127.0.0.1", "::1", "::ffff:127.0.0.1") else a for a in addresses}


def survivors(processes):
    alive = psutil.wait_procs(processes, timeout=15)[1]
    return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


def missing(what):
    """A user may lack a tool or a server. CI may not."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
