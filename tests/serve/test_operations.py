"""Starting, scaling, losing the index and stopping."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import ray
import yaml
from ray import serve
from ray.serve.schema import ServeDeploySchema

from browsing import (
    ask,
    check_one_indexed_pdf_is_asked_printed_and_reviewed,
    check_the_index_is_shown_and_opened_at_the_evidence,
    expect,
    opened,
    paste,
)
from serving import KEY, Server, running_server, wait_until
from support import ROOT, SMALL_CHAT_MODEL, STORY, free_port, proxy, survivors
from zoomqa import Index, ZoomQAError
from zoomqa.cluster import ray_session
from zoomqa.core.machine import cache_folder
from zoomqa_serve.app import build

DEPLOY = ROOT / "serve" / "deploy"
QUESTION = "Why did Lord Aldermere refuse to sell?"
TEXT = STORY.read_text()


class Reader:
    """An endpoint that finds the tests' answers, and that holds its replies while it is told to."""

    def __init__(self):
        self.asked, self.may_reply = threading.Event(), threading.Event()
        self.may_reply.set()

    def reply(self, request, forward):
        self.asked.set()
        assert self.may_reply.wait(120)
        prompt = json.loads(request.body)["messages"][-1]["content"]
        found = re.search("pheasants|(Tom|Ann)(?= won)", prompt)
        return 200, {"choices": [{"message": {"content": found[0] if found else "Nobody"}}]}

    @contextmanager
    def holding(self):
        self.asked.clear()
        self.may_reply.clear()
        try:
            yield
        finally:
            self.may_reply.set()


def test_one_server_outlives_opensearch_follows_the_load_and_drains(
    opensearch_location, browser, tmp_path
):
    """Several things in one test, as a server takes a minute to start and the last one ends it."""
    Index(opensearch_location).update(STORY)
    port, reader = free_port(), Reader()
    quick = ["upscale_delay_s=0", "downscale_delay_s=0", "max_replicas=2", "cpus=0.2"]
    settings = [f"generation.{setting}" for setting in quick]
    settings += ["retrieval.max_replicas=1", "selection.max_replicas=1", "bulk.max_replicas=1"]

    def opensearch_up():
        return proxy(opensearch_location, lambda request, forward: forward(), port=port)

    with ExitStack() as stack:
        endpoint = stack.enter_context(proxy("/v1", reader.reply))
        with opensearch_up() as location:
            options = ["--index", location, "--reader", f"{endpoint}#any", "--selector", "bm25"]
            options += ["--min-confidence", 0, "--set", *settings]
            server = stack.enter_context(running_server(*options, key=""))
            healthy = server.ask(QUESTION, TEXT).json()
        check_answers_without_the_index(server, healthy)
        with opensearch_up():
            assert server.ask(QUESTION, TEXT).json() == healthy
            assert server.ask(QUESTION).status_code == 200
            with opened(browser, server) as page:
                check_the_index_is_shown_and_opened_at_the_evidence(page)
                check_one_indexed_pdf_is_asked_printed_and_reviewed(
                    page, opensearch_location, tmp_path
                )
            assert server.call("DELETE", "/v1/documents", id=str(STORY)).status_code == 403
            check_replicas_follow_the_load(server, reader)
        check_sigterm_finishes_what_is_in_flight(server, reader)


def check_answers_without_the_index(server, healthy):
    degraded, refused = server.ask(QUESTION, TEXT).json(), server.ask(QUESTION)
    assert healthy["causes"]
    assert "causal knowledge was missing" in degraded.pop("warnings")[0]
    assert degraded == healthy | {"causes": [], "chain": []}
    assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)


def check_replicas_follow_the_load(server, reader):
    with ThreadPoolExecutor(8) as pool, reader.holding():
        waiting = [pool.submit(server.ask, QUESTION, TEXT) for _ in range(8)]
        wait_until(lambda: len(server.replicas("generation")) == 2)
    assert [future.result().status_code for future in waiting] == [200] * 8
    wait_until(lambda: len(server.replicas("generation")) == 1)


def check_sigterm_finishes_what_is_in_flight(server, reader):
    """One request is with the reader, and the others have not got past retrieval."""
    (replica,) = server.replicas("retrieval")
    with ThreadPoolExecutor(5) as pool, reader.holding():
        in_flight = [pool.submit(server.ask, QUESTION, TEXT)]
        assert reader.asked.wait(60)
        replica.suspend()
        try:
            in_flight += [pool.submit(server.ask, QUESTION, TEXT) for _ in range(3)]
            bad = pool.submit(server.ask, QUESTION)  # It fails in a batch with the others.
            wait_until(lambda: server.metric("zoomqa_requests_in_progress") == 5, 20)
            children = server.process.children(recursive=True)
            server.process.terminate()
            wait_until(lambda: server.get("/healthz").status_code == 503, 20)
            assert server.ask(QUESTION, TEXT).status_code == 503
        finally:
            replica.resume()
    assert all("pheasants" in future.result().json()["answer"] for future in in_flight)
    assert "index can't be reached" in bad.result().text
    assert server.process.wait(90) == 0
    assert survivors(children) == []


def test_it_refuses_to_start_with_one_line(refusal, monkeypatch):
    monkeypatch.delenv("ZOOMQA_API_KEY", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "can't listen" in refusal("serve", "--port", taken.getsockname()[1])
    # Port 0 is refused next, so even a broken guard would open nothing.
    assert "--allow-anonymous" in refusal("serve", "--host", "0.0.0.0", "--port", 0)
    assert "generation.threads=0" in refusal("serve", "--set", "generation.threads=0")
    with pytest.raises(ZoomQAError, match="ZOOMQA_API_KEY"):
        build({})


@pytest.mark.slow
def test_the_yaml_works_with_serve_deploy_and_serve_run(browser, tmp_path, monkeypatch):
    """It has a local chat reader, as the default model does."""
    config, port = yaml.safe_load((DEPLOY / "serve.yaml").read_text()), free_port()
    config["http_options"]["port"] = port
    config["applications"][0]["args"] |= {"reader": SMALL_CHAT_MODEL, "selector": "bm25"}
    config["applications"][0]["args"]["sentences"] = 2
    file, server = tmp_path / "serve.yaml", Server(f"http://127.0.0.1:{port}", None)

    def picks(server):
        response = server.ask(QUESTION, TEXT)
        return response.ok and len(response.json()["evidence"])

    dashboard, start = free_port(), ray.init
    monkeypatch.setattr(
        ray,
        "init",
        lambda **o: start(**o | {"include_dashboard": True, "dashboard_port": dashboard}),
    )
    monkeypatch.setenv("ZOOMQA_API_KEY", KEY)
    with ray_session("local"):
        command = Path(sys.executable).with_name("serve")
        environment = os.environ | {"HOME": str(cache_folder() / "ray-home")}  # Ray's token.
        file.write_text(yaml.safe_dump(config))
        subprocess.run(
            [command, "deploy", file, "-a", f"http://127.0.0.1:{dashboard}"],
            env=environment,
            check=True,
        )
        wait_until(lambda: picks(server) == 2, 240)
        assert server.ask(QUESTION).status_code == 422  # No documents, and no index.
        with opened(browser, server) as page:
            paste(page, "Rain fell. Tom ran home.")
            ask(page, "Who ran home?")
            expect(page.locator(".answer")).to_be_visible()
            expect(page.locator("#evidence")).to_have_text("Rain fell. Tom ran home.")

        config["applications"][0]["route_prefix"] = "/qa"  # Other changes restart every replica.
        file.write_text(yaml.safe_dump(config))
        address = ray.get_runtime_context().gcs_address
        subprocess.run(
            [command, "run", file, "--non-blocking", "--address", address],
            env=environment,
            check=True,
        )
        wait_until(lambda: picks(Server(f"{server.url}/qa", None)) == 2, 240)
        serve.shutdown()


def test_the_kuberay_manifest_holds_a_valid_serve_config(monkeypatch):
    monkeypatch.setenv("ZOOMQA_API_KEY", KEY)
    manifest = yaml.safe_load((DEPLOY / "rayservice.yaml").read_text())
    config = ServeDeploySchema.model_validate(yaml.safe_load(manifest["spec"]["serveConfigV2"]))
    assert isinstance(build(config.applications[0].args), serve.Application)
