"""The PDF worker and uploads, without what macOS or Windows lacks, in parent and children alike."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
import zlib

import psutil
import pytest

from files import saved, write_pdf
from zoomqa import ZoomQAError, read_documents
from zoomqa.core.limits import Child, Limits
from zoomqa.documents.formats import pdf
from zoomqa_serve.extraction import Upload, extract
from zoomqa_serve.settings import ServiceSettings

LACKING = {
    os: ["setpgrp", "killpg", "setsid", "fork"],
    signal: ["SIGPROF", "SIGALRM", "ITIMER_PROF", "alarm", "setitimer"],
}
ELSEWHERE = f"""
import gc, os, signal, sys, psutil
gc.set_threshold(100_000, 20, 20)
sys.modules["resource"] = None
for module, names in zip((os, signal), {list(LACKING.values())}):
    for name in names:
        vars(module).pop(name, None)
sys.stdout.reconfigure(encoding="cp1252", newline="\\r\\n")
"""
PROGRAMS = {
    "hungry": "held = b'x' * (200 << 20); time.sleep(60)",
    "busy": "while True: pass",
    "idle": "print(os.getpid(), flush=True); time.sleep(60)",
    "parent": "for line in Child(sys.argv[1], [], Limits(1 << 40)).lines(b''): "
    "print(int(line), flush=True)",
}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    saved(tmp_path / "sitecustomize.py", ELSEWHERE)
    for name, program in PROGRAMS.items():
        start = "import os, sys, time\nfrom zoomqa.core.limits import *\nend_with_parent()\n"
        saved(tmp_path / f"{name}.py", start + program)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "resource", None)
    monkeypatch.delattr(asyncio, "create_subprocess_exec")
    for module, names in LACKING.items():
        for name in names:
            monkeypatch.delattr(module, name, raising=False)


def ends(process):
    for _ in range(500):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


def extracted(content, suffix, **settings):
    try:
        return asyncio.run(extract(Upload(content, suffix), ServiceSettings(**settings)))
    except ZoomQAError as error:
        return error


def packed_pdf(content):
    packed = zlib.compress(content, 1)
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream endobj\n"
        b"trailer<</Root 1 0 R>>" % (len(packed), packed)
    )


@pytest.mark.parametrize(
    ("command", "limits", "exceeded"),
    [
        (["busy"], Limits(1 << 30, 0.3), "time"),
        (["hungry"], Limits(150 << 20), "memory"),
        (["parent", "hungry"], Limits(150 << 20), "memory"),
    ],
)
def test_a_child_is_ended_at_its_limits(command, limits, exceeded):
    with Child(command[0], command[1:], limits) as child:
        assert list(child.lines(b"")) == []
    assert (child.succeeded, child.exceeded) == (False, exceeded)


def test_a_child_that_is_left_is_ended_with_its_own_children():
    with Child("parent", ["idle"], Limits(1 << 30)) as child:
        grandchild = psutil.Process(int(next(child.lines(b""))))
        grandchild.suspend()  # So that it can't end itself.
    assert ends(grandchild)


def test_a_child_ends_when_its_parent_is_killed():
    variables = {"PYTHONPATH": os.pathsep.join(sys.path), "ZOOMQA_PARENT": str(os.getpid())}
    command = [sys.executable, "-m", "parent", "idle"]
    with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        assert ends(child)


def test_a_slow_page_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAGE_SECONDS", 0.3)
    with pytest.raises(ZoomQAError, match=r"a page is over the limit of 0\.3 s"):
        read_documents(saved(tmp_path / "a.pdf", packed_pdf(b"q Q " * 20_000_000)))


def test_an_uploaded_pdf_is_read(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", [(50, 60, "Zoë ran home.")], [])
    result = extracted(path.read_bytes(), "pdf")
    assert result.text == "Zoë ran home."
    warnings = json.loads(result.response)["warnings"]
    assert warnings == ["the file: no text on page 2 (blank, or a scan)"]


def test_an_upload_is_refused_at_its_limits_or_for_its_fault():
    slow = extracted(b"Tom ran.", "txt", extraction_timeout_s=0.05)
    assert str(slow) == "the file takes over the limit of 0.05 seconds to read"
    hungry = extracted(packed_pdf(b" " * (200 << 20)), "pdf", extraction_memory_mb=256)
    assert "limit of 256 MiB" in str(hungry)
    assert str(extracted(b"x", "pdf")).startswith("the file: not a readable PDF")
