"""The service without Ray: the deployments' own code runs in this process."""

from functools import cache
from pathlib import Path
from types import SimpleNamespace

import yaml
from fastapi.testclient import TestClient

from serving import KEY
from support import SMALL_READER
from zoomqa_serve.access import key_digest
from zoomqa_serve.api import create_api
from zoomqa_serve.collection import Collection
from zoomqa_serve.extraction import Extracted
from zoomqa_serve.service import Service
from zoomqa_serve.settings import DEPLOYMENTS, ServiceSettings
from zoomqa_serve.stages import Generation, Retrieval, Selection, isolated


@cache
def model_stages():
    settings = ServiceSettings(reader=SMALL_READER, min_confidence=0)
    return {"selection": Selection(settings), "generation": Generation(settings)}


def client_of(index, **given):
    settings = ServiceSettings.of({"index": str(index), "reader": SMALL_READER, **given})
    stages = {"retrieval": Retrieval(settings), "collection": Collection(settings)}
    stages["extraction"] = lambda uploads: [Extracted("h", "Tom ran.", None, b"{}")]

    def deployment(name):
        async def remote(item, stage=name, model=None):
            return isolated(stages.get(stage) or model_stages()[stage], [item])[0]

        return SimpleNamespace(run=SimpleNamespace(remote=remote))

    service = Service(settings, {name: deployment(name) for name in DEPLOYMENTS})
    client = TestClient(create_api(settings, key_digest(KEY), service))

    def call(key, method, route, body=None, headers=(), **parameters):
        headers = [("Authorization", f"Bearer {key}"), *headers]
        return client.request(method, f"/v1/{route}", json=body, params=parameters, headers=headers)

    return call


def grant(**people):
    """Each one's key is their name."""
    listed = {name: {"key_sha256": key_digest(name), **own} for name, own in people.items()}
    Path("access.yaml").write_text(yaml.safe_dump({"people": listed}))
