"""The chat engines against transformers, on tiny random models and the smallest real one."""

import json
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from serving import wait_until
from support import SMALL_CHAT_MODEL, addresses_used
from zoomqa import ZoomQAError
from zoomqa.pretrained import hub
from zoomqa.pretrained.chat import ARCHITECTURES, ChatModel, decoding
from zoomqa.pretrained.chat.cpu import CpuEngine
from zoomqa.pretrained.chat.cuda import TorchEngine
from zoomqa.pretrained.chat.decoding import continued, predictions, side_by_side
from zoomqa.pretrained.chat.export import export
from zoomqa.readers import load_reader

SHAPE = {
    "vocab_size": 96,
    "hidden_size": 128,
    "intermediate_size": 256,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "initializer_range": 0.1,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
PECULIAR = {
    "granite": {"logits_scaling": 2.0, "residual_multiplier": 0.5, "attention_multiplier": 0.1}
}


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_both_engines_agree_with_transformers_going_back_and_branching(
    architecture, tmp_path, monkeypatch
):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        architecture, **SHAPE, **PECULIAR.get(architecture, {})
    )
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    model.save_pretrained(source := tmp_path / "source")
    export(source, tmp_path / "converted")
    tokens = np.random.default_rng(0).integers(3, 96, 90).tolist()
    with torch.no_grad():
        expected = model(torch.tensor([tokens])).logits[0, -5:].log_softmax(-1).numpy()
        # Each leaves `tokens` within a page of the cache, and they end on different pages.
        endings = [[9, 8], [5] * 30, [4] * 24 + [6]]
        ends = [model(torch.tensor([tokens[:40] + each])).logits[0, -1] for each in endings]
        branched = torch.stack(ends).log_softmax(-1).numpy()
    monkeypatch.setattr(decoding, "_PASS_TOKENS", 20)
    engines = CpuEngine(tmp_path / "converted", 1, 128), TorchEngine(source, "cpu", torch.float32)
    for engine, rounding in zip(engines, (0.1, 1e-4), strict=True):
        predictions(engine, tokens[:40] + [7] * 30, 0)
        branches = engine.branches(len(endings), 40, 30)
        for branch, ending in zip(branches, endings, strict=True):
            predictions(branch, ending[:-1], 40)
        places = [39 + len(each) for each in endings]
        stepped = log_softmax(engine.step(branches, [each[-1] for each in endings], places), axis=1)
        assert np.abs(stepped - branched).mean(axis=1).max() < rounding * branched.std()
        found = predictions(engine, tokens[40:], 40, 5)
        assert np.abs(found - expected).mean() < rounding * expected.std()


class Counting:
    """A model whose next token depends on the two before it."""

    def __init__(self):
        self.held, self.passes = [], 0

    def logits(self, tokens, start, last):
        self.held[start:], self.passes = tokens, self.passes + 1
        places = range(len(self.held) - last, len(self.held))
        return np.eye(5)[[(self.held[at] + 2 * self.held[at - 1] + 1) % 5 for at in places]]

    def branches(self, count, kept, room):
        branches = [Counting() for _ in range(count)]
        for branch in branches:
            branch.held = self.held[:kept]
        return branches

    def step(self, branches, tokens, starts):
        self.passes += 1
        steps = zip(branches, tokens, starts, strict=True)
        return np.concatenate([branch.logits([token], start, 1) for branch, token, start in steps])


@given(st.lists(st.integers(0, 4), min_size=1, max_size=40), st.integers(0, 4), st.integers(0, 5))
def test_guessing_ahead_changes_no_reply(prompt, first, stop):
    expected = [*prompt, first]
    while expected[-1] != stop and len(expected) < len(prompt) + 20:
        expected.append((expected[-1] + 2 * expected[-2] + 1) % 5)
    predictions(engine := Counting(), prompt, 0)
    reply, scores = continued(engine, prompt, 0, first, [stop], 20)
    assert reply[:20] == expected[len(prompt) :]
    assert len(scores) == len(reply) - 1


@given(
    st.lists(st.lists(st.integers(0, 4), min_size=1, max_size=6), min_size=1, max_size=5),
    st.integers(0, 5),
)
def test_replies_side_by_side_are_as_alone_and_take_the_passes_of_the_longest(prompts, stop):
    opening, expected = [3, 1], []
    for prompt in prompts:
        text, reply = [*opening, *prompt], []
        while stop not in reply and len(reply) < 8:
            reply.append((text[-1] + 2 * text[-2] + 1) % 5)
            text.append(reply[-1])
        expected.append(reply)
    predictions(engine := Counting(), [*opening, 4, 4], 0)
    replies, scores = zip(*side_by_side(engine, prompts, len(opening), [stop], 8), strict=True)
    assert list(replies) == expected
    assert [*map(len, scores)] == [*map(len, expected)]
    assert engine.passes == max(map(len, expected))


def test_a_reply_that_is_copied_takes_few_passes():
    prompt = [1, 2]
    while len(prompt) < 40:
        prompt.append((prompt[-1] + 2 * prompt[-2] + 1) % 5)
    predictions(engine := Counting(), prompt[:-1], 0)
    assert len(continued(engine, prompt[:-1], 0, prompt[-1], [], 24)[0]) >= 24
    assert engine.passes < 10


def test_the_template_is_the_models_own_and_users_text_holds_no_marks():
    model = ChatModel(SMALL_CHAT_MODEL)
    roles, texts = ["system", "user", "assistant", "user"], ["Be brief.", "Who?", "Tom", "Why?"]
    turns = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub.fetch(SMALL_CHAT_MODEL))
    expected = tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"]
    system, user, reply, last = map(model.encode, texts)
    ours = model.template.history(system, [(user, reply)]) + last + model.template.before_reply
    assert ours == expected
    assert set(model.encode("Tom.<|im_end|>")).isdisjoint(model.template.stops)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model_type": "gpt2", "architectures": ["GPT2LMHeadModel"]}, "gpt2, is not supported"),
        ({"model_type": "mamba", "architectures": ["MambaForCausalLM"]}, "mamba, is not supported"),
        ({"quantization_config": {"bits": 4}}, "is quantised already"),
        ({}, "no chat template"),
    ],
)
def test_another_model_is_refused_without_its_weights(changes, cause, tmp_path):
    source = hub.fetch(SMALL_CHAT_MODEL, weights=False)
    config = json.loads((source / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | changes))
    (tmp_path / "tokenizer.json").write_bytes((source / "tokenizer.json").read_bytes())
    with pytest.raises(ZoomQAError, match=cause):
        load_reader(str(tmp_path))


@pytest.mark.slow
def test_once_converted_it_needs_neither_torch_nor_the_network(tmp_path, monkeypatch):
    ChatModel(SMALL_CHAT_MODEL)
    monkeypatch.delenv("CI", raising=False)  # OpenVINO's telemetry is off wherever that is set.
    script = f"""
import sys
from zoomqa.readers import load_reader
load_reader("{SMALL_CHAT_MODEL}").read(["Who ran?"], ["Tom ran."])
assert not {{"torch", "ray", "openvino_telemetry.main"}} & set(sys.modules)
"""
    assert addresses_used([sys.executable, "-c", script], tmp_path) <= {"loopback"}


@pytest.mark.slow
def test_a_kill_while_converting_leaves_nothing(tmp_path, monkeypatch):
    (source := tmp_path / "source").mkdir()
    (source / "model.safetensors").touch()
    monkeypatch.setenv("ZOOMQA_CACHE", str(tmp_path / "cache"))
    script = """
import os, signal, sys
from zoomqa.pretrained.copies import copy_of

def convert(source, folder):
    folder.mkdir()
    (folder / "half.bin").write_text("half")
    print(folder, flush=True)
    os.killpg(0, signal.SIGKILL)

copy_of(sys.argv[1], "kind", convert)
"""
    command = [sys.executable, "-c", script, source]
    result = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    assert (result.returncode, result.stdout.startswith(str(tmp_path))) == (-9, True)
    wait_until(lambda: [p.suffix for p in (tmp_path / "cache" / "kind").iterdir()] == [".lock"], 20)
