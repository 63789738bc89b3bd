"""What several test modules share."""

import json
import os
import socket
import sys
from pathlib import Path

import pytest

from zoomqa import Reader, Reading

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
STORY = EXAMPLES / "kestrel-valley.md"
SMALL_READER = "google/flan-t5-small"
ZOOMQA = [sys.executable, "-m", "zoomqa"]


class EchoReader(Reader):
    """Answers with its context, and keeps every call."""

    def __init__(self):
        self.calls = []

    def read(self, questions, contexts):
        self.calls.append(list(contexts))
        return [Reading(context) for context in contexts]


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def missing(what):
    """A user may lack a tool or a server. CI may not."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")
