import pytest

from serving import running_server
from support import STORY
from zoomqa import Index


@pytest.fixture(scope="session")
def story_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    Index(folder).update(STORY)
    return folder


@pytest.fixture(scope="session")
def server(story_index):
    settings = [
        "max_requests=20",
        "max_body_bytes=100000",
        "max_documents=3",
        "max_characters=50000",
    ]
    settings += [f"{stage}.max_replicas=1" for stage in ("retrieval", "selection", "generation")]
    with running_server("--index", story_index, "--set", *settings) as server:
        yield server
