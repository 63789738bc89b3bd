"""Against a real OpenAI-compatible server, `transformers serve`, with a small chat model."""

import subprocess
import sys
import threading
import time
from pathlib import Path

import gymnasium
import pytest
import requests

from support import EXAMPLES, free_port, proxy, train_model
from zoomqa import Document, ZoomQA, ZoomQAError
from zoomqa.data.datasets import load_dataset
from zoomqa.pretrained import hub
from zoomqa.readers import load_reader
from zoomqa.settings import SelectorSettings
from zoomqa.training.run import saved_history

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NOTE = Document("note", "Rain fell. The dog's name was Biscuit.")
COMPLETION = {"choices": [{"message": {"content": "geese"}}]}


@pytest.fixture(scope="module")
def model():
    return str(hub.fetch(CHAT_MODEL))


@pytest.fixture(scope="module")
def chat_server(model):
    port = free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", model, "--port", str(port)]
    with subprocess.Popen([*command, "--host", "127.0.0.1", "--dtype", "float32"]) as process:
        try:
            deadline = time.monotonic() + 180
            while not is_up(f"http://127.0.0.1:{port}/health"):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def is_up(url):
    try:
        return requests.get(url, timeout=2).ok
    except requests.RequestException:
        return False


@pytest.fixture(autouse=True)
def short_answers(monkeypatch):
    monkeypatch.setenv("ZOOMQA_READER_MAX_TOKENS", "12")


def test_it_answers_and_rewards(chat_server, model, tmp_path):
    reader = f"{chat_server}#{model}"
    assert "Biscuit" in ZoomQA(reader=reader).ask("What was the dog's name?", NOTE).answer
    table = tmp_path / "table.csv"
    table.write_text(f"question,context,answer\nWhat was the dog's name?,{NOTE.text},Biscuit\n")
    env = gymnasium.make("zoomqa_envs:RegionSelection-v0", dataset=table, reader=reader)
    env.reset(seed=0)
    assert [env.step(pick)[1] > 0 for pick in (0, 1)] == [False, True]


def test_a_busy_server_is_tried_again_with_our_key_alone(chat_server, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    keys = []

    def busy_once(request, forward):
        keys.append(request.headers["Authorization"])
        return (429, {}) if len(keys) == 1 else forward()

    with proxy(chat_server, busy_once) as front:
        assert load_reader(f"{front}#{model}").read(["Who?"], [NOTE.text])[0].text
    assert keys == ["Bearer none"] * 2


def fake(change):
    return proxy("http://127.0.0.1/v1", lambda request, forward: change())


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
        env = gymnasium.make("zoomqa_envs:RegionSelection-v0", **options)
        env.reset(seed=0)
        with pytest.raises(ZoomQAError, match=cause):
            env.step(0)


def test_training_on_workers_ends_when_the_server_goes(ray_cluster, tmp_path):
    examples = load_dataset(EXAMPLES / "val.csv")
    with fake(lambda: (400, {}) if saved_history(tmp_path) else (200, COMPLETION)) as address:
        settings = SelectorSettings(reader=f"{address}#m", batch_size=4)
        with pytest.raises(ZoomQAError, match="env runners keep failing"):
            train_model(settings, examples, examples, tmp_path, workers=1)
    assert [row["step"] for row in saved_history(tmp_path)] == [0]


@pytest.mark.parametrize(
    ("address", "cause"),
    [("http://127.0.0.1/v1", "#model"), ("http://me:pw@127.0.0.1/v1#m", "not in its address")],
)
def test_a_bad_address_is_refused(address, cause):
    with pytest.raises(ZoomQAError, match=cause):
        load_reader(address)
