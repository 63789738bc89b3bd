import ipaddress
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from files import write_pdf
from serving import error_of, wait_until
from support import EXAMPLES, SMALL_READER, STORY
from zoomqa import ZoomQAError, load_dataset
from zoomqa_serve.stages import isolated

TEXT = STORY.read_text()
QUESTION = "Why did Lord Aldermere refuse to sell?"
QUESTIONS = [example.question for example in load_dataset(EXAMPLES / "train.csv")][:12]


@pytest.mark.parametrize("files", [[STORY], []], ids=["documents", "index"])
def test_the_answer_equals_the_command_lines(server, story_index, zoomqa, files):
    options = ["--index", story_index, "--reader", SMALL_READER, "--top", 3, "--json"]
    expected = json.loads(zoomqa("ask", QUESTION, *files, *options)[1])
    documents = [{"id": str(file), "text": TEXT} for file in files]
    response = server.post("/v1/answer", {"question": QUESTION, "documents": documents, "top": 3})
    assert "pheasants" in expected["answer"]
    assert response.json() == expected


def test_the_current_version_answers_and_is_named(server):
    texts = {
        "old": "Travel policy 2022 (superseded)\n\nThe meal allowance is $40 a day.",
        "new": "Travel policy\n\nEffective 1 May 2025\n\nThe meal allowance is $55 a day.",
    }
    documents = [{"id": id_, "text": text} for id_, text in texts.items()]
    body = {"question": "What is the meal allowance?", "documents": documents}
    answer = server.post("/v1/answer", body).json()
    assert {(e["title"], e["date"]) for e in answer["evidence"]} == {
        ("Travel policy", "2025-05-01")
    }
    assert answer["set_aside"] == ["old"]


def test_other_kinds_of_request_go_by_their_plans(server):
    texts = {"a": "We pay by Stripe.", "b": "Item | Cost\n-|-\nInk | 4\nPens | 5"}
    documents = [{"id": f"{id_}.md", "text": text} for id_, text in texts.items()]

    def ask(question, **more):
        return server.post(
            "/v1/answer", {"question": question, "documents": documents, **more}
        ).json()

    assert ask("Which documents mention Stripe?")["answer"] == "1 document: a.md"
    assert "does no arithmetic" in ask("What is the total cost?")["explanation"]
    earlier = [{"question": "How do we pay?", "answer": None}]
    assert "in full" in ask("And in France?", earlier=earlier)["explanation"]


def test_select_and_causes_are_parts_of_the_answer(server):
    answer = server.ask(QUESTION, TEXT, sentences=2).json()
    selected = server.ask(QUESTION, TEXT, route="/v1/select", sentences=2).json()
    assert len(answer["evidence"]) == 2
    assert any(region["supports"] for region in answer["evidence"])
    answer["evidence"] = [region | {"supports": False} for region in answer["evidence"]]
    assert selected["evidence"] == answer["evidence"]
    assert server.ask(QUESTION, route="/v1/causes").json()["causes"] == selected["causes"]
    assert [each["effect"] for each in answer["causes"]] == ["He refused to sell an inch of it"]
    assert len(selected["causes"]) > 1


def test_health_docs_and_metrics(server):
    before = server.metric('zoomqa_stage_seconds_count{stage="generation"}')
    server.ask(QUESTION)
    assert server.metric('zoomqa_stage_seconds_count{stage="generation"}') == before + 1
    assert server.metric('zoomqa_responses_total{route="/v1/answer",status="200"}') > 0
    assert server.get("/healthz").status_code == 200
    assert {"/v1/answer", "/v1/select", "/v1/causes"} <= server.get("/openapi.json").json()[
        "paths"
    ].keys()


def test_every_listener_is_on_loopback(server):
    addresses = []
    for process in [server.process, *server.process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            addresses += [c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"]
    assert len(addresses) > 5
    assert [
        a for a in addresses if not ipaddress.ip_address(a.removeprefix("::ffff:")).is_loopback
    ] == []


@pytest.mark.parametrize("header", ["", "Bearer wrong", "Basic test-key", "Bearer é"])
def test_the_key_is_needed(server, header):
    assert (
        error_of(server.post("/v1/causes", {"question": "Why?"}, {"Authorization": header}))[0]
        == 401
    )


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"question": " "}, 422, "blank"),
        ({"question": "\ud800 why"}, 422, "question"),
        ({"question": "why " * 501}, 422, "2,000 characters"),
        ({"question": "Why?", "top": 99}, 422, "top"),
        ({"question": "Why?", "model": "other"}, 422, "model"),
        ({"question": "Why?", "documents": ["notes.txt"]}, 422, "documents.0"),
        ({"question": "Why?", "documents": [{"text": "a", "path": "notes.txt"}]}, 422, "path"),
        ({"question": "Why?", "documents": [{"text": "a \ud800"}]}, 422, "text"),
        ({"question": "Why?", "documents": [{"text": "..."}]}, 422, "no words"),
        (
            {"question": "Why?", "documents": [{"id": "a", "text": t} for t in "xy"]},
            422,
            "already has",
        ),
        ({"question": "Why?", "documents": [{"text": "a"}] * 4}, 413, "3 documents"),
        ({"question": "Why?", "documents": [{"text": "a" * 50_001}]}, 413, "50,000 characters"),
        ({"question": "Why?", "documents": [{"text": "a" * 100_000}]}, 413, "100,000 bytes"),
    ],
)
def test_bad_requests_are_refused_in_one_shape(server, body, status, cause):
    found, message = error_of(server.post("/v1/answer", body))
    assert found == status
    assert cause in message


def test_bad_bodies_and_routes_are_refused_in_that_shape(server):
    as_json = {"Content-Type": "application/json"}
    assert error_of(server.post("/v1/answer", headers=as_json, data=b"{"))[0] == 422
    assert (
        error_of(server.post("/v1/answer", headers=as_json, data=iter([b" " * 60_000] * 2)))[0]
        == 413
    )
    assert "Content-Type" in error_of(server.post("/v1/answer", data=b'{"question": "Why?"}'))[1]
    assert (
        "the file: not a readable PDF"
        in error_of(server.post("/v1/extract?format=pdf", data=b"x"))[1]
    )
    assert error_of(server.post("/healthz"))[0] == 405
    assert error_of(server.get("/nothing"))[0] == 404


def test_one_bad_item_fails_alone():
    def invert(numbers):
        if 0 in numbers:
            raise ZoomQAError("zero")
        return [1 / number for number in numbers]

    one, bad, half = isolated(invert, [1, 0, 2])
    assert (one, str(bad), half) == (1, "zero", 0.5)


def assert_answered_as_alone(responses, alone):
    """Timing decides the batches, and int8 rounding in a batch can tip one near tie."""

    def gist(answer):
        best = max(answer["evidence"], key=lambda region: region["score"])
        return answer["answer"], best["text"]

    answers = [response.json() for response in responses]
    assert [(a["question"], a["causes"]) for a in answers] == [
        (a["question"], a["causes"]) for a in alone
    ]
    assert sum(gist(one) != gist(other) for one, other in zip(answers, alone, strict=True)) <= 1


@pytest.fixture(scope="module")
def alone(server):
    return [server.ask(question, TEXT).json() for question in QUESTIONS]


def test_a_bad_request_fails_no_other_in_its_batch(server, alone):
    jobs = [(question, TEXT) for question in QUESTIONS]
    jobs.insert(5, ("Why?", "..."))
    with ThreadPoolExecutor(len(jobs)) as pool:
        responses = list(pool.map(lambda job: server.ask(*job), jobs))
    assert "holds no words" in error_of(responses.pop(5))[1]
    assert_answered_as_alone(responses, alone)


def test_a_full_queue_gives_503_with_retry_after(server):
    (replica,) = server.replicas("retrieval")
    replica.suspend()
    with ThreadPoolExecutor(20) as pool:
        try:
            waiting = [pool.submit(server.ask, QUESTION, route="/v1/causes") for _ in range(20)]
            wait_until(lambda: server.metric("zoomqa_requests_in_progress") == 20, 20)
            refused = server.ask(QUESTION)
            assert server.get("/healthz").status_code == 200
        finally:
            replica.resume()
    assert error_of(refused)[0] == 503
    assert int(refused.headers["Retry-After"]) > 0
    assert {future.result().status_code for future in waiting} == {200}


def test_a_killed_replica_loses_no_request(server, alone):
    """One stage stands for all, as the same code repeats a call to any of them."""
    (replica,) = server.replicas("selection")
    replica.suspend()  # So that it surely dies with requests in hand.
    with ThreadPoolExecutor(len(QUESTIONS)) as pool:
        try:
            responses = pool.map(lambda question: server.ask(question, TEXT), QUESTIONS)
            wait_until(lambda: server.metric("zoomqa_requests_in_progress") == len(QUESTIONS), 20)
        finally:
            replica.kill()
        assert_answered_as_alone(responses, alone)


def test_an_extracted_file_keeps_its_pages_and_headings(server, tmp_path):
    pages = [(50, 60, "Rain fell all day long.")], [(50, 60, "Race", 20), (50, 90, "Tom ran home.")]
    data = write_pdf(tmp_path / "a.pdf", *pages).read_bytes()
    document = {"id": "a.pdf", **server.post("/v1/extract?format=pdf", data=data).json()}
    body = {"question": "Who ran?", "documents": [document], "sentences": 1}
    answer = server.post("/v1/answer", body).json()
    where = {"location": "a.pdf, page 2", "page": 2, "headings": ["Race"]}
    assert answer["evidence"][0].items() >= where.items()
    assert document["text"][answer["span"]["start"] : answer["span"]["end"]] == "Tom"
    document["text"] += " More."
    assert "layout is not the one" in error_of(server.post("/v1/answer", body))[1]
