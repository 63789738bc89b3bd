"""Flan-T5 on ONNX Runtime, against transformers."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from support import SMALL_READER
from zoomqa.pretrained.t5 import SHAPE, T5
from zoomqa.pretrained.t5.export import export
from zoomqa.pretrained.t5.graph import Graph
from zoomqa.pretrained.t5.search import beam_search
from zoomqa.readers.seq2seq import Seq2SeqReader

TINY = {"vocab_size": 32128, "d_model": 32, "d_kv": 8, "d_ff": 48, "num_heads": 3, "num_layers": 2}


def exported(folder, **options):
    torch.manual_seed(0)
    config = transformers.T5Config(**TINY, decoder_start_token_id=0, **options)
    model = transformers.T5ForConditionalGeneration(config).eval()
    for stack in (model.encoder, model.decoder):  # Or positions would hardly matter.
        torch.nn.init.normal_(stack.block[0].layer[0].SelfAttention.relative_attention_bias.weight)
    model.save_pretrained(folder / "source")
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_READER)
    tokenizer.save_pretrained(folder / "source")
    export(folder / "source", folder / "onnx")
    return model


@pytest.mark.parametrize("tied", [False, True])
def test_each_step_gives_the_probabilities_of_transformers(tmp_path, tied):
    """On a processor without VNNI, random weights would overflow all the time."""
    options = {"num_decoder_layers": 3, "relative_attention_max_distance": 20}
    model = exported(tmp_path, feed_forward_proj="gated-gelu", tie_word_embeddings=tied, **options)
    generator = np.random.default_rng(0)
    source = generator.integers(2, 50, 45).tolist()
    t5 = T5(tmp_path / "onnx", 1)
    step, drafts, parents = t5.stepper(t5.encode(source)), [[0]], [0]
    for _ in range(25):
        ours = step([draft[-1] for draft in drafts], parents)
        inputs = torch.tensor([source] * len(drafts))
        logits = model(inputs, decoder_input_ids=torch.tensor(drafts)).logits[:, -1].detach()
        assert np.abs(ours - logits.log_softmax(-1).numpy()).mean() < 0.08 * logits.std()
        parents = generator.integers(0, len(drafts), 3).tolist()
        drafts = [[*drafts[parent], int(generator.integers(2, 50))] for parent in parents]


def test_another_architecture_is_left_to_the_other_engine(tmp_path):
    exported(tmp_path, feed_forward_proj="relu")
    assert not (tmp_path / "onnx" / SHAPE).exists()
    (reading,) = Seq2SeqReader(str(tmp_path / "source"), drafts=2).read(["a"], ["a"])
    assert 0 <= reading.confidence <= 1


def test_beam_search_finds_a_draft_whose_first_token_is_not_the_likeliest():
    start, end, a, b = range(4)
    table = np.full((9, 9), 1e-9)
    table[start, [end, a, b]] = 0.5, 0.3, 0.2  # An empty draft is not allowed.
    table[a, [end, a, b]] = 0.4, 0.35, 0.25
    table[b, end] = 1
    drafts = beam_search(lambda last, parents: np.log(table[last]), start, end, 2, 9)
    assert [draft.tokens for draft in drafts] == [[b], [a]]
    assert np.exp([draft.log_probability for draft in drafts]) == pytest.approx([0.2, 0.12])


def test_a_draft_that_never_ends_is_cut_at_the_limit():
    scores = np.log([[1e-9, 1e-30, 0.9, 0.1]])
    (draft,) = beam_search(lambda last, parents: scores.copy(), 0, 1, 1, 5)
    assert draft.tokens == [2] * 5


def test_a_reading_does_not_depend_on_the_batch_or_on_the_threads():
    questions = ["Who ran?", "Why did it sink?", "What is ½ ☃?"]
    contexts = ["Tom ran home.", "The old boat sank because it hit a rock. " * 9, "It is ☃."]
    alone, together = (Seq2SeqReader(SMALL_READER, drafts=4, threads=n) for n in (1, 2))
    readings = [alone.read([q], [c])[0] for q, c in zip(questions, contexts, strict=True)]
    assert together.read(questions, contexts) == readings
    assert readings[0].text == "Tom"


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    exported(tmp_path, feed_forward_proj="gated-gelu")
    (home := tmp_path / "home").mkdir()
    script = "import sys, pathlib, zoomqa.pretrained.t5 as t; t.T5(pathlib.Path(sys.argv[1]), 1)"
    inherited = {k: v for k, v in os.environ.items() if k not in ("ORT_DISABLE_TELEMETRY", "CI")}
    environment = inherited | {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    subprocess.run([sys.executable, "-c", script, tmp_path / "onnx"], env=environment, check=True)
    assert not list(home.iterdir())  # With telemetry, it makes itself a device id first of all.


def test_unsigned_weights_give_exact_products_on_any_processor(tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    graph, weights = Graph(unsigned=True), np.array([[1] * 64, [-1] * 64], np.float32)
    graph.save([graph.linear(graph.input("rows"), weights)], tmp_path / "a.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "a.onnx")
    (products,) = session.run(None, {"rows": np.ones((1, 64), np.float32)})
    assert products[0] == pytest.approx([64, -64])
