"""llama.cpp's server, from conda-forge, with a small chat model."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import requests
from gguf_files import write_gguf

from serving import wait_until
from support import SMALL_CHAT_MODEL, free_port, missing
from zoomqa.pretrained import hub

CONTEXT_TOKENS = 1024
PREFIX = Path(f"/var/tmp/zoomqa-llama-{os.getuid()}")


@contextmanager
def llama_server(folder):
    port, model = free_port(), write_gguf(hub.fetch(SMALL_CHAT_MODEL), folder / "model.gguf")
    command = [program(), "--model", model, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--ctx-size", str(CONTEXT_TOKENS), "--parallel", "1", "--threads", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            health = f"http://127.0.0.1:{port}/health"
            wait_until(lambda: process.poll() is not None or requests.get(health, timeout=60).ok)
            assert process.poll() is None
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def program():
    installed = PREFIX / "bin" / "llama-server"
    if not installed.exists():
        installer = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
        if not installer:
            missing("micromamba, mamba or conda, to install llama.cpp")
        options = ["--yes", "--quiet", "--prefix", PREFIX, "--override-channels"]
        package = ["-c", "conda-forge", "llama.cpp=*=cpu*"]
        subprocess.run([installer, "create", *options, *package], check=True)
    return installed
