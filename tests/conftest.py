import logging
import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack

import pytest
from huggingface_hub.constants import HF_HOME
from hypothesis import settings
from opensearchpy import OpenSearch

from support import ROOT, SMALL_READER, free_port, missing
from zoomqa.cli import main
from zoomqa.cluster import ray_session
from zoomqa.core.machine import cache_folder
from zoomqa.readers import load_reader

os.environ["ZOOMQA_DOCUMENT_CACHE_MB"] = "0"  # No test may depend on an earlier run.
os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
# Two processes run tests at once. Neither may starve Ray's workers, or spin on the other's core.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112
os.environ["OMP_NUM_THREADS"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each process compiles the source again.
paths = [str(ROOT / "tests" / "startup"), os.environ.get("PYTHONPATH")]
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
settings.register_profile("quick", max_examples=150, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def small_reader():
    return load_reader(SMALL_READER)


# Each is costly to start, so the tests that use one run together, in one process.
SHARED = ("ray_cluster", "server", "opensearch", "chat_server", "default_model", "fast_model")
# These train networks, export them or run OCR, for which the quick tests have no time.
SLOW_MODULES = {"learning", "preparation", "recipes", "scans", "t5", "variants"}
running = ExitStack()


def shared_by(item):
    names = set(item.fixturenames)
    if hasattr(item, "callspec") and item.callspec.params.get("location") == "opensearch":
        names.add("opensearch")
    return next((name for name in SHARED if name in names), None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if shared := shared_by(item):
            item.add_marker(pytest.mark.slow)
            item.add_marker(pytest.mark.xdist_group(shared))
        elif item.path.stem.removeprefix("test_") in SLOW_MODULES:
            item.add_marker(pytest.mark.slow)
        elif not item.get_closest_marker("slow"):
            # Or both processes would build the module's fixtures, and load its models.
            item.add_marker(pytest.mark.xdist_group(item.module.__name__))
    items.sort(key=place_in_order)


def place_in_order(item):
    """The long ones come first, so that neither process is left with one at the end."""
    return not item.get_closest_marker("slow"), [*SHARED, None].index(shared_by(item))


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(item, nextitem):
    """Even idle, a Ray takes a tenth of the machine, and the next test may start its own."""
    if nextitem is None or shared_by(nextitem) != shared_by(item):
        running.close()


@pytest.fixture(scope="session")
def while_shared():
    return running


@pytest.fixture
def ray_cluster(while_shared):
    while_shared.enter_context(ray_session("local"))  # It joins the one that is running, if any.


@pytest.fixture
def private_ray_env(tmp_path):
    """For a Ray that a test starts itself: on loopback, and with no metadata requests."""
    (home := tmp_path / "home").mkdir()
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    quiet = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    quiet["RAY_worker_niceness"] = "0"
    caches = {"HF_HOME": HF_HOME, "ZOOMQA_CACHE": str(cache_folder())}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    return inherited | quiet | caches | {"HOME": str(home), "RAY_AUTH_MODE": "token"}


@pytest.fixture(scope="session")
def opensearch():
    """The address of a real OpenSearch: ZOOMQA_TEST_OPENSEARCH, or one started for the tests."""
    if url := os.environ.get("ZOOMQA_TEST_OPENSEARCH"):
        yield url
        return
    script, port = ROOT / "scripts" / "opensearch", free_port()
    if subprocess.run([script, "install"]).returncode:
        missing("OpenSearch, which scripts/opensearch could not install")
    url = f"http://127.0.0.1:{port}"
    state = tempfile.mkdtemp(prefix="zoomqa-opensearch-")  # Where another user can reach it.
    java = "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1"  # Optimising would not pay in time.
    environment = os.environ | {"OPENSEARCH_STATE": state, "OPENSEARCH_JAVA_OPTS": java}
    with subprocess.Popen(
        [script, str(port)], env=environment, stdout=subprocess.DEVNULL
    ) as server:
        try:
            client, deadline = OpenSearch(url, max_retries=0), time.monotonic() + 240
            while not client.ping():
                assert server.poll() is None, "OpenSearch stopped"
                assert time.monotonic() < deadline, "OpenSearch did not start"
                time.sleep(1)
            client.cluster.health(wait_for_status="yellow")
            yield url
        finally:
            server.terminate()
    shutil.rmtree(state)


@pytest.fixture(scope="session")
def chat_server(tmp_path_factory):
    from llama import llama_server

    with llama_server(tmp_path_factory.mktemp("llama")) as address:
        yield address


@pytest.fixture
def opensearch_location(opensearch):
    name = f"test-{uuid.uuid4().hex}"
    yield f"{opensearch}/{name}"
    OpenSearch(opensearch).indices.delete(index=f"{name}*")


@pytest.fixture(params=["embedded", "opensearch"])
def location(request, tmp_path):
    """Somewhere to put an index, on each back end in turn."""
    if request.param == "embedded":
        return str(tmp_path / "index")
    return request.getfixturevalue("opensearch_location")


@pytest.fixture
def zoomqa(capsys):
    """Runs the command line in this process, and gives its status, stdout and stderr."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    on_terminate = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, on_terminate)
    logger = logging.getLogger("zoomqa")
    logger.handlers, logger.propagate = [], True


@pytest.fixture
def refusal(zoomqa):
    """The one line with which a command fails."""

    def run(*arguments):
        status, out, err = zoomqa(*arguments)
        assert status != 0
        assert out == ""
        (line,) = err.splitlines()
        return line

    return run
