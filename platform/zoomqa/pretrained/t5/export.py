"""T5's encoder, and one step of its decoder, as ONNX graphs in int8 (Raffel et al. 2020)."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnx import TensorProto

from zoomqa.core.versions import write_versioned
from zoomqa.pretrained.seq2seq import Seq2Seq, transformers
from zoomqa.pretrained.t5 import ENCODER, FORMAT_VERSION, PROBE, PROBED, SHAPE, STEP, UNSIGNED
from zoomqa.pretrained.t5.graph import Graph, Value, quantised


@torch.no_grad()
def export(source: Path, folder: Path) -> None:
    """Of another architecture than Flan-T5's, it leaves the folder empty."""
    folder.mkdir()
    config = transformers.AutoConfig.from_pretrained(source)
    if config.model_type != "t5" or config.feed_forward_proj != "gated-gelu":
        return
    model = Seq2Seq.load(str(source)).model
    # Both, as the copy may be used on another processor than this one.
    for prefix, unsigned in (("", False), (UNSIGNED, True)):
        _Stack(model.encoder, unsigned).encode(model.decoder, folder / f"{prefix}{ENCODER}")
        _Stack(model.decoder, unsigned).step(model.lm_head, folder / f"{prefix}{STEP}")
    probe = Graph()
    probe.save(
        [probe.linear(probe.input("ones"), np.ones((1, PROBED), np.float32))], folder / PROBE
    )
    shape = {
        "layers": config.num_decoder_layers,
        "heads": config.num_heads,
        "head_size": config.d_kv,
        "reach": config.relative_attention_max_distance,
        "start": config.decoder_start_token_id,
        "end": config.eos_token_id,
    }
    write_versioned(folder / SHAPE, FORMAT_VERSION, shape)


class _Stack:
    """Rows are the tokens of one text in the encoder, and the drafts in the decoder."""

    def __init__(self, stack: Any, unsigned: bool) -> None:
        self._stack, self._config, self._graph = stack, stack.config, Graph(unsigned=unsigned)

    def encode(self, decoder: Any, path: Path) -> None:
        """Gives the keys and the values that each of the decoder's layers attends to."""
        graph = self._graph
        states, bias = self._embedded(), self._position_bias()
        for block in self._stack.block:
            layer, own = block.layer[0], block.layer[0].SelfAttention
            queries, keys, values = self._projected(states, layer.layer_norm, own.q, own.k, own.v)
            memory = self._heads(keys, transposed=True), self._heads(values)
            mixed = graph(
                "Transpose", self._attend(self._heads(queries), *memory, bias), perm=[1, 0, 2]
            )
            states = self._feed_forward(self._added(states, mixed, own.o), block.layer[1])
        crossings = [block.layer[1].EncDecAttention for block in decoder.block]
        linears = [linear for each in crossings for linear in (each.k, each.v)]
        memories = self._projected(states, self._stack.final_layer_norm, *linears)
        graph.save([self._heads(m, transposed=n % 2 == 0) for n, m in enumerate(memories)], path)

    def step(self, head: Any, path: Path) -> None:
        """Gives the next token's log-probabilities, and each layer's keys and values so far."""
        graph, config = self._graph, self._config
        states, bias = self._embedded(), self._position_bias()
        parents, pasts = graph.input("parents", np.int64), []
        for number, block in enumerate(self._stack.block):
            layer, own = block.layer[0], block.layer[0].SelfAttention
            projected = self._projected(states, layer.layer_norm, own.q, own.k, own.v)
            # Shape: (drafts, heads, positions, head size).
            shape = [0, config.num_heads, 1, config.d_kv]
            query, *new = (graph("Reshape", each, shape) for each in projected)
            old = [graph("Gather", graph.input(f"past_{2 * number + n}"), parents) for n in (0, 1)]
            keys, values = (graph("Concat", *pair, axis=2) for pair in zip(old, new, strict=True))
            pasts += [keys, values]
            mixed = self._attend(query, graph("Transpose", keys, perm=[0, 1, 3, 2]), values, bias)
            states = self._added(states, mixed, own.o)

            layer, cross = block.layer[1], block.layer[1].EncDecAttention
            (query,) = self._projected(states, layer.layer_norm, cross.q)
            memory = [graph.input(f"memory_{2 * number + n}") for n in (0, 1)]
            mixed = graph("Transpose", self._attend(self._heads(query), *memory), perm=[1, 0, 2])
            states = self._feed_forward(self._added(states, mixed, cross.o), block.layer[2])
        (logits,) = self._projected(states, self._stack.final_layer_norm, head)
        if config.scale_decoder_outputs:
            logits = graph("Mul", logits, np.float32(config.d_model**-0.5))
        graph.save([graph("LogSoftmax", logits), *pasts], path)

    def _embedded(self) -> Value:
        graph, tokens = self._graph, self._graph.input("tokens", np.int64)
        table, scales = quantised(self._stack.embed_tokens.weight.detach().numpy())
        rows = graph("Cast", graph("Gather", table, tokens), to=TensorProto.FLOAT)
        return graph("Mul", rows, graph("Gather", scales[:, None], tokens))

    def _position_bias(self) -> Value:
        """Shape: (heads, queries, keys). A distance counts from 0, which is `reach` behind."""
        reach = self._config.relative_attention_max_distance
        attention = self._stack.block[0].layer[0].SelfAttention
        table = attention.compute_bias(2 * reach + 1, 2 * reach + 1)[0, :, reach].numpy()
        return self._graph("Gather", table, self._graph.input("distances", np.int64), axis=1)

    def _projected(self, states: Value, norm: Any, *linears: Any) -> list[Value]:
        """One product serves all the `linears`."""
        graph, scale = self._graph, norm.weight.detach().numpy()
        epsilon = self._config.layer_norm_epsilon
        normed = graph("SimplifiedLayerNormalization", states, scale, epsilon=epsilon)
        weights = np.concatenate([linear.weight.detach().numpy() for linear in linears])
        product = graph.linear(normed, weights)
        return graph.split(product, len(linears)) if len(linears) > 1 else [product]

    def _heads(self, rows: Value, *, transposed: bool = False) -> Value:
        """Shape: (heads, rows, head size), or with the last two transposed."""
        apart = self._graph("Reshape", rows, [0, self._config.num_heads, self._config.d_kv])
        return self._graph("Transpose", apart, perm=[1, 2, 0] if transposed else [1, 0, 2])

    def _attend(self, queries: Value, keys: Value, values: Value, bias: Value = "") -> Value:
        scores = self._graph("MatMul", queries, keys)
        if bias:
            scores = self._graph("Add", scores, bias)
        return self._graph("MatMul", self._graph("Softmax", scores), values)

    def _feed_forward(self, states: Value, layer: Any) -> Value:
        dense = layer.DenseReluDense
        gate, hidden = self._projected(states, layer.layer_norm, dense.wi_0, dense.wi_1)
        return self._added(states, self._graph("Mul", self._graph.gelu(gate), hidden), dense.wo)

    def _added(self, states: Value, result: Value, linear: Any) -> Value:
        rows = self._graph("Reshape", result, [0, -1])
        return self._graph("Add", states, self._graph.linear(rows, linear.weight.detach().numpy()))
