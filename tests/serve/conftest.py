import shutil

import pytest
from playwright.sync_api import sync_playwright

from browsing import PHONE, opened
from files import saved
from serving import running_server
from support import STORY, missing
from zoomqa import Index


@pytest.fixture(scope="session")
def story_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    Index(folder).update(STORY)
    return folder


@pytest.fixture(scope="session")
def server(story_index, while_shared):
    settings = [
        "max_requests=20",
        "max_body_bytes=100000",
        "max_documents=3",
        "max_characters=50000",
    ]
    settings += ["allow_changes=true", "max_upload_bytes=3000000", "extraction_timeout_s=20"]
    settings += ["extraction_memory_mb=400", "bulk.max_replicas=1", "extraction.max_replicas=1"]
    settings += [f"{stage}.max_replicas=1" for stage in ("retrieval", "selection", "generation")]
    return while_shared.enter_context(running_server("--index", story_index, "--set", *settings))


@pytest.fixture(scope="module")
def browser():
    path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if not path:
        missing("Chromium on PATH")
    with sync_playwright() as playwright:
        # No name resolves, so the browser can reach nothing but the server under test.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[offline, "--disable-quic"])


@pytest.fixture
def page(browser, server):
    with opened(browser, server) as page:
        yield page


@pytest.fixture
def phone(browser, server):
    with opened(browser, server, PHONE) as page:
        yield page


@pytest.fixture
def note(tmp_path):
    return saved(tmp_path / "note.txt", "Ann won the race.")
