"""Against a real OpenAI-compatible server, llama.cpp's, and against stand-ins for others."""

import json
import math
import threading
import time
from functools import partial

import gymnasium
import pytest

from support import EXAMPLES, proxy, train_model
from zoomqa import Document, ZoomQA, ZoomQAError
from zoomqa.core.errors import ReaderUnavailableError
from zoomqa.data.datasets import load_dataset
from zoomqa.readers import load_reader
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.run import saved_history
from zoomqa_serve.deployments import isolated

NOTE = Document("note", "Rain fell. The dog's name was Biscuit.")
COMPLETION = {"choices": [{"message": {"content": "geese"}}]}


@pytest.fixture(autouse=True)
def short_answers(monkeypatch):
    monkeypatch.setenv("ZOOMQA_READER_MAX_TOKENS", "12")


def test_it_answers_and_rewards(chat_server, tmp_path):
    reader = f"{chat_server}#m"
    assert "Biscuit" in ZoomQA(reader=reader).ask("What was the dog's name?", NOTE).answer
    table = tmp_path / "table.csv"
    table.write_text(f"question,context,answer\nWhat was the dog's name?,{NOTE.text},Biscuit\n")
    env = gymnasium.make("zoomqa_envs:RegionSelection-v1", dataset=table, reader=reader)
    env.reset(seed=0)
    assert [env.step(pick)[1] > 0 for pick in (0, 1)] == [False, True]


def test_a_busy_server_is_tried_again_with_our_key_alone(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    monkeypatch.setenv("OPENAI_ORG_ID", "for-another-server")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "for-another-server")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: for-another-server")
    sent = []

    def busy_once(request, forward):
        sent.append(request.headers)
        return (429, {}) if len(sent) == 1 else forward()

    with proxy(chat_server, busy_once) as front:
        assert load_reader(f"{front}#m").read(["Who?"], [NOTE.text])[0].text
    assert [headers["Authorization"] for headers in sent] == ["Bearer none"] * 2
    assert "for-another-server" not in str(sent[0])


def test_an_overlong_prompt_fails_alone(chat_server):
    reader = load_reader(f"{chat_server}#m")

    def read(contexts):
        return reader.read(["What was the dog's name?"] * len(contexts), contexts)

    overlong, short = isolated(read, [NOTE.text * 100, NOTE.text])
    assert not isinstance(overlong, ReaderUnavailableError)
    assert "context size" in str(overlong)
    assert "Biscuit" in short.text
    assert 0.1 < short.confidence < 1


def fake(change):
    return proxy("http://127.0.0.1/v1", lambda request, forward: change())


def saying(content, **choice):
    return 200, {"choices": [{"message": {"content": content}, **choice}]}


def read_from(answer, times=1):
    """`answer` is given each request's body."""
    with proxy("http://127.0.0.1/v1", lambda request, _: answer(json.loads(request.body))) as url:
        reader = load_reader(f"{url}#m")
        return [reader.read(["Who?"], ["text"])[0] for _ in range(times)][-1]


@pytest.mark.parametrize("thought", ["<think>Ducks?</think>\n\n", "Ducks?\n</think>", ""])
def test_thoughts_are_no_part_of_the_answer_or_its_confidence(thought):
    pieces = [(thought, -9), ("gee", -0.1), ("se", -0.3)]
    scores = {"content": [{"token": token, "logprob": score} for token, score in pieces]}
    reading = read_from(lambda body: saying(f"{thought}geese", logprobs=scores))
    assert (reading.text, reading.confidence) == ("geese", pytest.approx(math.exp(-0.2)))


@pytest.mark.parametrize("unfinished", ["<think>Ducks or", None])
def test_a_model_that_thinks_gets_the_tokens_to_finish(unfinished):
    limits = []

    def think(body):
        limits.append(body["max_tokens"])
        return saying("geese") if limits[-1] > 1000 else saying(unfinished, finish_reason="length")

    assert read_from(think, times=2).text == "geese"
    assert limits == [12, 4108, 4108]
    with pytest.raises(ZoomQAError, match="THINKING_TOKENS"):
        read_from(lambda body: saying(unfinished, finish_reason="length"))


def test_openais_refusal_of_a_model_that_is_still_thinking_gets_it_more_tokens():
    unsupported = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    unfinished = (
        "Could not finish the message because max_tokens or model output limit was reached."
    )

    def openai(body):
        if "max_tokens" in body or body["max_completion_tokens"] < 1000:
            return 400, {"error": {"message": unsupported if "max_tokens" in body else unfinished}}
        return saying("geese")

    assert read_from(openai, times=2).text == "geese"


def test_vllm_with_a_short_context_may_think_in_what_room_it_has():
    too_large = (
        "'max_tokens' or 'max_completion_tokens' is too large: 4108. This model's maximum context "
        "length is 4096 tokens and your request has 400 input tokens (4108 > 4096 - 400)."
    )

    def vllm(body):
        limit = body.get("max_tokens") or body.get("max_completion_tokens") or 3696
        if limit > 3696:
            return 400, {"error": {"message": too_large}}
        return saying("geese") if limit > 1000 else saying("<think>Hm", finish_reason="length")

    assert read_from(vllm, times=2).text == "geese"


@pytest.mark.parametrize(
    ("words", "read", "is_cut"), [(5000, 3000, True), (1500, 2048, True), (1500, 2100, False)]
)
def test_a_prompt_that_ollama_cut_gives_no_answer(words, read, is_cut):
    ollama = {"system_fingerprint": "fp_ollama", "usage": {"prompt_tokens": read}}
    with fake(lambda: (200, COMPLETION | ollama)) as address:
        (result,) = isolated(
            partial(load_reader(f"{address}#m").read, ["Who?"]), ["geese " * words]
        )
    assert ("cut the prompt" in str(result)) == is_cut


def test_an_endpoint_that_only_a_saved_model_names_is_sent_nothing(tmp_path, refusal):
    calls = []
    with fake(lambda: calls.append(1) or saying("Biscuit")) as address:
        shipped, reader = SavedModel.load(None), f"{address}#m"
        SavedModel(tmp_path, shipped.settings.with_changes(reader=reader), shipped.features).write(
            shipped.weights()
        )
        for given in ({"model": tmp_path}, {"reader": str(tmp_path)}):
            with pytest.raises(ZoomQAError, match="would send your questions"):
                ZoomQA(**given)
        assert not calls
        assert ZoomQA(tmp_path, reader=reader).ask("What was the dog's name?", NOTE).answer


def test_options_that_a_model_refuses_are_left_out_from_then_on():
    bodies = []

    def fussy(body):
        bodies.append(body)
        for name, status in {"max_tokens": 400, "temperature": 400, "logprobs": 403}.items():
            if name in body:
                return status, {"error": {"message": f"Unsupported parameter: '{name}'"}}
        return saying("geese")

    reading = read_from(fussy, times=2)
    assert (reading.text, reading.log_probabilities) == ("geese", ())
    assert (len(bodies), bodies[-1]["max_completion_tokens"]) == (5, 12)


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("not stated", None),
        ('"Not stated in the text."', None),
        ("<think>Hm.</think>It is not stated.", None),
        ("The reason is not stated in the text.", None),
        ("the price was not stated", "the price was not stated"),
    ],
)
def test_the_model_may_say_that_the_text_does_not(said, answer):
    faq = Document("faq.md", "# Why was the bid refused?\n\nThe price was not stated.")
    with fake(lambda: saying(said)) as address:
        qa = ZoomQA(reader=f"{address}#m", selector="bm25", min_confidence=0)
        assert qa.ask("Why was the bid refused?", faq).answer == answer


def test_without_log_probabilities_confidence_is_still_estimated():
    with fake(lambda: saying("Biscuit")) as address:
        qa = ZoomQA(reader=f"{address}#m")
        assert qa.ask("What was the dog's name?", NOTE).answer == "Biscuit"
        unrelated = qa.ask("Who signed invoice KX-4419?", NOTE)
    assert (unrelated.answer, unrelated.withheld) == (None, "Biscuit")


def test_no_more_calls_are_in_flight_than_allowed(monkeypatch):
    monkeypatch.setenv("ZOOMQA_READER_CONCURRENCY", "3")
    together, flying, peak = threading.Barrier(3, timeout=10), [], []

    def answer():
        flying.append(None)
        together.wait()
        peak.append(len(flying))
        time.sleep(0.05)
        flying.pop()
        return 200, COMPLETION

    with fake(answer) as address:
        assert len(load_reader(f"{address}#m").read(["Why?"] * 9, ["text"] * 9)) == 9
    assert max(peak) == 3


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: (401, {"error": {"message": "secret is wrong"}}), r"401.*\.\.\. is wrong"),
        (lambda: (200, {"other": 1}), "did not send a chat completion"),
        (lambda: (200, {"choices": [{"message": {"content": None}}]}), "gave no answer"),
        (lambda: time.sleep(1) or (200, COMPLETION), "timed out"),
    ],
)
def test_a_failed_call_is_an_error_and_not_a_reward_of_zero(answer, cause, monkeypatch):
    for name, value in {"API_KEY": "secret", "TIMEOUT": "0.5", "RETRIES": "0"}.items():
        monkeypatch.setenv(f"ZOOMQA_READER_{name}", value)
    with fake(answer) as address:
        options = {"dataset": EXAMPLES / "val.csv", "reader": f"{address}#m", "sample_size": 1}
        env = gymnasium.make("zoomqa_envs:RegionSelection-v1", **options)
        env.reset(seed=0)
        with pytest.raises(ZoomQAError, match=cause):
            env.step(0)


def test_training_on_workers_ends_when_the_server_goes(ray_cluster, tmp_path):
    examples = load_dataset(EXAMPLES / "val.csv")
    with fake(lambda: (400, {}) if saved_history(tmp_path)[1:] else (200, COMPLETION)) as address:
        settings = SelectorSettings(
            reader=f"{address}#m", reward="rouge", warm_start=0, max_passages=1, batch_size=4
        )
        with pytest.raises(ZoomQAError, match="env runners keep failing"):
            train_model(settings, examples, examples, tmp_path, workers=1)
    assert [row["step"] for row in saved_history(tmp_path)] == [0, 0]


@pytest.mark.parametrize(
    ("address", "cause"),
    [("http://127.0.0.1/v1", "#model"), ("http://me:pw@127.0.0.1/v1#m", "not in its address")],
)
def test_a_bad_address_is_refused(address, cause):
    with pytest.raises(ZoomQAError, match=cause):
        load_reader(address)
