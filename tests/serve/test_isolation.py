"""No request holds up the others."""

import http.client
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from files import saved
from serving import KEY, error_of, wait_until
from support import STORY

QUESTION = "Why did Lord Aldermere refuse to sell?"
TEXT = STORY.read_text()
LONG = "\n".join([TEXT] * 4)


def extractors(server):
    (replica,) = server.replicas("extraction")
    with suppress(psutil.Error):
        return [child for child in replica.children() if "extractor" in "".join(child.cmdline())]
    return []


def stuck_upload(server):
    """A connection whose file is being read by a process that will never finish."""
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    body = b"* a *b* `c`\n" * 200_000
    connection.request("POST", "/v1/extract?format=md", body, {"Authorization": f"Bearer {KEY}"})
    (process,) = wait_until(lambda: extractors(server), 30)
    process.suspend()
    return connection, process


@pytest.mark.parametrize(("text", "top"), [(LONG, 1), (TEXT, 3)], ids=["long", "many answers"])
def test_a_large_request_waits_apart_and_outlives_its_replica(server, text, top):
    (bulk,) = server.replicas("bulk")
    bulk.suspend()
    with ThreadPoolExecutor(1) as pool:
        try:
            large = pool.submit(server.ask, QUESTION, text, top=top)
            wait_until(lambda: server.metric("zoomqa_requests_in_progress") == 1, 20)
            assert "pheasants" in server.ask(QUESTION, TEXT).json()["answer"]
            assert not large.done()
        finally:
            bulk.kill() if top == 1 else bulk.resume()
    assert "pheasants" in large.result().json()["answer"]


def test_large_requests_cannot_fill_the_queue(server):
    (bulk,) = server.replicas("bulk")
    bulk.suspend()
    with ThreadPoolExecutor(19) as pool:
        try:
            large = [pool.submit(server.ask, QUESTION, LONG, route="/v1/causes") for _ in range(19)]
            wait_until(lambda: sum(each.done() for each in large) >= 9, 30)
            assert server.ask(QUESTION, TEXT).status_code == 200
        finally:
            bulk.resume()
    assert sorted(each.result().status_code for each in large) == [200] * 10 + [503] * 9


def test_reading_stops_when_the_client_leaves(server):
    connection, process = stuck_upload(server)
    assert server.metric("zoomqa_requests_in_progress") == 1
    assert server.ask(QUESTION, TEXT, route="/v1/select").status_code == 200
    connection.close()
    wait_until(lambda: not process.is_running(), 6)  # Well before its own limit.
    wait_until(lambda: server.metric("zoomqa_requests_in_progress") == 0, 20)


def test_reading_stops_at_its_limit_on_memory(server, tmp_path):
    hungry = saved(tmp_path / "a.html", "<p><b><i><u>" * 5 + "<p>a" * 700_000)
    assert "limit of 400 MiB" in error_of(server.upload(hungry))[1]


def test_replicas_have_the_servers_priority(server):
    names = ("ingress", "retrieval", "selection", "generation", "bulk", "extraction")
    assert {replica.nice() for name in names for replica in server.replicas(name)} == {0}


def test_errors_keep_their_shape_and_handles_last_while_the_ingress_is_replaced(server, tmp_path):
    handle = server.upload(saved(tmp_path / "a.txt", "Tom ran.")).json()["handle"]
    (bulk,), (ingress,) = server.replicas("bulk"), server.replicas("ingress")
    bulk.suspend()
    with ThreadPoolExecutor(1) as pool:
        try:
            lost = pool.submit(server.ask, QUESTION, LONG)
            wait_until(lambda: server.metric("zoomqa_requests_in_progress") == 1, 20)
            ingress.kill()
            assert error_of(lost.result())[0] == 503
        finally:
            bulk.resume()
    wait_until(lambda: server.get("/healthz").ok)
    assert server.call("GET", "/v1/context", handle=handle).json()["text"] == "Tom ran."
