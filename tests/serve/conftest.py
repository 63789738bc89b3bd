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
def server(story_index, while_shared):
    settings = [
        "max_requests=20",
        "max_body_bytes=100000",
        "max_documents=3",
        "max_characters=50000",
    ]
    settings += ["allow_changes=true", "max_upload_bytes=3000000", "extraction_timeout_s=12"]
    settings += ["extraction_memory_mb=400", "bulk.max_replicas=1", "extraction.max_replicas=1"]
    settings += [f"{stage}.max_replicas=1" for stage in ("retrieval", "selection", "generation")]
    return while_shared.enter_context(running_server("--index", story_index, "--set", *settings))
