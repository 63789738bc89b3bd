"""Converts a chat model for OpenVINO, by tracing transformers' own code for it.

The code is traced with blank weights. Each real one is then read and rounded to int8 in turn, so
the model is never in memory at full precision.
"""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import safe_open
from torch import Tensor
from tqdm import tqdm

from zoomqa.pretrained.chat.runtime import GRAPH, openvino

ops = openvino.opset13

_LEVELS = 255
_ROWS_AT_ONCE = 32  # Larger temporaries leave holes in the heap, which double its size.


class _Step:
    """One pass over new tokens. The weights are inputs, and so is each layer's cache."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.shapes = {name: weight.shape for name, weight in model.named_parameters()}
        # A tied weight has two names, and is stored under the first.
        stored = {weight: name for name, weight in model.named_parameters()}
        self._uses = []
        for name, weight in list(model.named_parameters(remove_duplicate=False)):
            owner, _, attribute = name.rpartition(".")
            delattr(model.get_submodule(owner), attribute)
            self._uses.append((model.get_submodule(owner), attribute, stored[weight]))

    def run(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        weights = dict(zip(self.shapes, inputs, strict=False))
        tokens, positions, mask, wanted, beam, *past = inputs[len(weights) :]
        for module, attribute, name in self._uses:
            setattr(module, attribute, weights[name])
        # There is one beam, but OpenVINO knows a cache only behind this lookup.
        cache = _Cache([each.index_select(0, beam) for each in past])
        with self.model.lm_head.register_forward_pre_hook(
            lambda _, states: states[0].flatten(0, 1).index_select(0, wanted)[None]
        ):
            logits = self.model(
                tokens, attention_mask=mask, position_ids=positions, cache=cache
            ).logits
        return logits, *cache.tensors


class _Cache:
    def __init__(self, tensors: list[Tensor]) -> None:
        self.tensors = tensors  # The first layer's keys, its values, the second's keys, and so on.

    def update(self, keys: Tensor, values: Tensor, layer: int, *_: Any, **__: Any) -> list[Tensor]:
        for number, new in enumerate((keys, values), start=2 * layer):
            self.tensors[number] = torch.cat([self.tensors[number], new], dim=2)
        return self.tensors[2 * layer : 2 * layer + 2]


def export(source: Path, folder: Path) -> None:
    transformers.logging.set_verbosity_error()
    config = transformers.AutoConfig.from_pretrained(source)
    with torch.device("meta"):
        model = transformers.AutoModelForCausalLM.from_config(config, attn_implementation="sdpa")
    model.model.rotary_emb = type(model.model.rotary_emb)(config)  # Computed, and not stored.
    step = _Step(model.eval())
    graph = _traced(step, config)
    files = _files_of_weights(source)
    for name, shape in tqdm(step.shapes.items(), "converting", disable=None, leave=False):
        with safe_open(files[name], "pt") as weights:  # Left open, all that was read would stay.
            if weights.get_slice(name).get_shape() != [*shape]:
                raise ValueError(f"{name} doesn't have the shape that config.json gives it")
            if len(shape) == 2:
                weight = _in_int8(weights.get_slice(name))
            else:
                weight = ops.constant(weights.get_tensor(name).float().numpy())
        _replace_input(graph, name, weight)
    graph.validate_nodes_and_infer_types()
    folder.mkdir()
    openvino.save_model(graph, folder / GRAPH, compress_to_fp16=False)


def _traced(step: _Step, config: Any) -> Any:
    heads = config.num_key_value_heads
    size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    past = [f"past{number}" for number in range(2 * config.num_hidden_layers)]
    # Each input's example, and its shape, in which -1 is any size.
    inputs = {
        **{name: (torch.zeros(1).expand(shape), [*shape]) for name, shape in step.shapes.items()},
        "input_ids": (torch.ones(1, 3, dtype=torch.long), [-1, -1]),
        "position_ids": (torch.arange(2, 5)[None], [-1, -1]),
        "attention_mask": (torch.zeros(1, 1, 3, 5), [-1, 1, -1, -1]),
        "wanted": (torch.tensor([1, 2]), [-1]),
        "beam_idx": (torch.zeros(1, dtype=torch.int32), [-1]),
        **{name: (torch.zeros(1, heads, 2, size), [-1, heads, -1, size]) for name in past},
    }
    examples, shapes = zip(*inputs.values(), strict=True)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        traced = torch.jit.trace(step.run, examples, check_trace=False)
        graph = openvino.convert_model(traced, example_input=examples, input=list(shapes))
    for port, name in zip(graph.inputs, inputs, strict=True):
        port.get_tensor().set_names({name})
        port.get_node().set_friendly_name(name)
    graph.output(0).get_tensor().set_names({"logits"})
    for name, result in zip(past, graph.get_results()[1:], strict=True):
        _keep_between_steps(graph, name, result, [1, heads, 0, size])
    return graph


def _keep_between_steps(graph: Any, name: str, result: Any, empty: list[int]) -> None:
    """Turns an input and an output into one variable, which begins empty."""
    info = openvino.op.util.VariableInfo()
    info.data_shape, info.data_type = graph.input(name).get_partial_shape(), openvino.Type.f32
    info.variable_id = name
    variable = openvino.op.util.Variable(info)
    start = ops.broadcast(ops.constant(0, openvino.Type.f32), ops.constant(empty))
    _replace_input(graph, name, ops.read_value(start, variable))
    graph.add_variables([variable])
    graph.add_sinks([ops.assign(result.input_value(0).get_node(), variable)])
    graph.remove_result(result)


def _files_of_weights(source: Path) -> Mapping[str, Path]:
    files: dict[str, Path] = {}
    for path in source.glob("*.safetensors"):
        with safe_open(path, "pt") as weights:
            files |= dict.fromkeys(weights.keys(), path)
    return files


def _in_int8(matrix: Any) -> Any:
    """Each row has its own scale and zero. OpenVINO knows this pattern, and never expands it."""
    rows, columns = matrix.get_shape()
    levels = np.empty((rows, columns), np.uint8)
    zeros, scales = np.empty((rows, 1), np.uint8), np.empty((rows, 1), np.float32)
    for start in range(0, rows, _ROWS_AT_ONCE):
        part = slice(start, min(start + _ROWS_AT_ONCE, rows))
        weights = matrix[part].float().numpy()
        low = weights.min(axis=1, keepdims=True, initial=0)
        high = weights.max(axis=1, keepdims=True, initial=0)
        scales[part] = np.maximum((high - low) / _LEVELS, np.finfo(np.float32).tiny)
        zeros[part] = np.round(-low / scales[part])
        levels[part] = np.round(weights / scales[part] + zeros[part]).clip(0, _LEVELS)
    stored = (ops.constant(each, shared_memory=True) for each in (levels, zeros))
    centred = ops.subtract(*(ops.convert(each, openvino.Type.f32) for each in stored))
    return ops.multiply(centred, ops.constant(scales))


def _replace_input(graph: Any, name: str, node: Any) -> None:
    parameter = graph.input(name).get_node()
    parameter.output(0).replace(node.output(0))
    graph.remove_parameter(parameter)
