import asyncio

import pytest
from fastapi import FastAPI, Request
from fastapi.testclient import TestClient

from serving import error_of
from zoomqa import ZoomQAError
from zoomqa_serve.access import Access
from zoomqa_serve.guards import Admission, Guard
from zoomqa_serve.settings import ServiceSettings


def test_a_request_past_its_deadline_is_cancelled():
    api, admission = FastAPI(), Admission()
    settings = ServiceSettings(request_timeout_s=0.05)
    api.add_middleware(Guard, settings=settings, access=Access(settings, None), admission=admission)

    @api.post("/v1/answer")
    async def hang():
        await asyncio.sleep(20)

    response = TestClient(api, "http://localhost").post("/v1/answer")
    assert error_of(response) == (504, "no answer within the limit of 0.05 seconds")
    assert admission.in_progress == 0


def test_what_is_not_set_keeps_its_default():
    usual = ServiceSettings()
    given = ServiceSettings.of({"max_body_bytes": 5, "generation": {"threads": 3}})
    assert given.max_upload_bytes == usual.max_upload_bytes
    assert given.generation == usual.generation.with_changes(threads=3)


def test_more_replicas_may_be_asked_for_than_this_machine_would_start():
    assert ServiceSettings.of({"bulk": {"min_replicas": "999"}}).bulk.max_replicas == 999
    with pytest.raises(ZoomQAError, match="min_replicas is above max_replicas"):
        ServiceSettings.of({"bulk": {"min_replicas": 3, "max_replicas": 2}})


def guarded(**given):
    api, settings = FastAPI(), ServiceSettings.of(given)
    api.add_middleware(
        Guard, settings=settings, access=Access(settings, None), admission=Admission()
    )

    @api.post("/v1/extract")
    async def size(request: Request):
        return len(await request.body())

    return api


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:8000", "http://localhost:8000", 200),
        ("[::1]:8000", None, 200),
        ("192.0.2.7", "http://192.0.2.7", 200),
        ("QA.example", "https://qa.example", 200),
        ("127.0.0.1:8000", "https://qa.example", 200),  # Behind a proxy that rewrites the host.
        ("rebound.example:8000", None, 403),
        ("rebound.example:8000", "http://rebound.example:8000", 403),
        ("localhost.example", None, 403),
        ("[", None, 403),
        ("127.0.0.1:8000", "http://other.example", 403),
        ("localhost:8000", "http://localhost:3000", 403),
        ("localhost:8000", "null", 403),
    ],
)
def test_without_a_key_no_other_site_gets_in(host, origin, status):
    headers = {"Host": host} | ({"Origin": origin} if origin else {})
    client = TestClient(guarded(allowed_hosts="qa.example"))
    assert client.post("/v1/extract", headers=headers).status_code == status


async def status_of(api, length, chunks, pause=0):
    """Of a request whose body stalls once its `chunks` have come."""
    headers = [(b"host", b"localhost"), (b"content-length", b"%d" % length)]
    scope = {"type": "http", "method": "POST", "path": "/v1/extract", "query_string": b""}
    waiting, sent = list(chunks), []

    async def receive():
        await asyncio.sleep(pause if waiting else 60)
        body = waiting.pop()
        is_whole = not waiting and sum(map(len, chunks)) == length
        return {"type": "http.request", "body": body, "more_body": not is_whole}

    async def send(message):
        sent.append(message)

    await api(scope | {"headers": headers}, receive, send)
    return sent[0]["status"]


@pytest.mark.parametrize(("length", "refused"), [(100, 0), (1_000_000, 32)])
def test_stalled_bodies_time_out_and_keep_nobody_else_waiting(length, refused):
    async def scene(api):
        stalled = [asyncio.create_task(status_of(api, length, [b"a"])) for _ in range(64)]
        await asyncio.sleep(0.05)
        return await status_of(api, 2, [b"ab"]), sorted(await asyncio.gather(*stalled))

    own, others = asyncio.run(scene(guarded(body_timeout_s=0.5)))
    assert (own, others) == (200, [408] * (64 - refused) + [503] * refused)


def test_a_body_may_be_slow_but_may_not_trickle():
    api = guarded(body_timeout_s=0.5)
    assert asyncio.run(status_of(api, 400_000, [b"a" * 20_000] * 20, pause=0.04)) == 200
    assert asyncio.run(status_of(api, 20, [b"a"] * 20, pause=0.04)) == 408
