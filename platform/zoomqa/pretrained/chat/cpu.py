"""A converted chat model on OpenVINO: int8 weights, and products in int8 where the CPU has them."""

import mmap
from collections.abc import Sequence
from copy import copy
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from zoomqa.pretrained.chat.runtime import GRAPH, openvino, paged_attention_transformation

_BLOCK_TOKENS = 32  # The size of a page of the cache, which OpenVINO's CPU plug-in fixes.
_ACTIVATION_GROUP = 128  # Values that share a scale. Its default, 32, takes half as long again.
_RELEASE_MILLISECONDS = 50


class _Run(NamedTuple):
    """One sequence's new tokens."""

    tokens: Sequence[int]
    start: int
    blocks: np.ndarray


class _Cache:
    """A request, with the pages of each layer's keys and values.

    They are mapped, so that they take memory only once they are written to. The heap would hand
    each new cache the pages that earlier ones had used.
    """

    def __init__(self, model: Any, blocks: int) -> None:
        self.request, self.pages = model.create_infer_request(), list[np.ndarray]()
        for port in (port for port in model.inputs if "_cache." in port.any_name):
            shape = [blocks, *(size.get_length() for size in list(port.partial_shape)[1:])]
            memory = mmap.mmap(-1, port.element_type.size * prod(shape), access=mmap.ACCESS_COPY)
            self.pages.append(pages := np.frombuffer(memory, np.uint8).reshape(blocks, -1))
            self.request.set_tensor(port, openvino.Tensor(pages, shape, port.element_type))


class CpuEngine:
    def __init__(self, folder: Path, threads: int, capacity: int) -> None:
        with (folder / GRAPH).with_suffix(".bin").open("rb") as file:
            self._file = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        core = openvino.Core()
        self._weights = openvino.Tensor(np.frombuffer(self._file, np.uint8), shared_memory=True)
        graph = core.read_model((folder / GRAPH).read_bytes(), self._weights)
        # Its ordinary attention is six times slower on a prompt that follows cached tokens.
        paged_attention_transformation(graph)
        options = {
            "INFERENCE_NUM_THREADS": threads,
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": _ACTIVATION_GROUP,
            "KV_CACHE_PRECISION": "f16",
            "ENABLE_CPU_PINNING": False,  # Every replica would take the same cores.
        }
        self._model = core.compile_model(graph, "CPU", options)
        self._blocks = np.arange(_blocks_for(capacity))  # Its own pages of the cache.
        self._cache = _Cache(self._model, len(self._blocks))
        self._pack_weights()

    def logits(self, tokens: Sequence[int], start: int, last: int) -> np.ndarray:
        return self._cache.request.infer(_inputs([_Run(tokens, start, self._blocks)], last))[0][0]

    def fork(self) -> "CpuEngine":
        return self._with(_Cache(self._model, len(self._blocks)), np.arange(len(self._blocks)))

    def branches(self, count: int, kept: int, room: int) -> list["CpuEngine"]:
        """They lie in one cache, so that one pass serves all, and share the pages that are full."""
        tables = np.arange(count * _blocks_for(kept + room)).reshape(count, -1)
        tables[:, : kept // _BLOCK_TOKENS] = np.arange(kept // _BLOCK_TOKENS)
        cache, begun = _Cache(self._model, tables.size), _blocks_for(kept)
        for new, own in zip(cache.pages, self._cache.pages, strict=True):
            new[tables[:, :begun]] = own[self._blocks[:begun]]
        return [self._with(cache, blocks) for blocks in tables]

    def step(
        self, branches: Sequence["CpuEngine"], tokens: Sequence[int], starts: Sequence[int]
    ) -> np.ndarray:
        steps = zip(branches, tokens, starts, strict=True)
        runs = [_Run([token], start, branch._blocks) for branch, token, start in steps]
        return branches[0]._cache.request.infer(_inputs(runs, 1))[0][0]

    def _with(self, cache: _Cache, blocks: np.ndarray) -> "CpuEngine":
        other = copy(self)
        other._cache, other._blocks = cache, blocks
        return other

    def _pack_weights(self) -> None:
        """The first pass copies the weights into its own layout. The file's pages are let go as it
        works, or the model would be in memory twice."""
        request = self._cache.request
        request.start_async(_inputs([_Run([0] * _BLOCK_TOKENS, 0, self._blocks)], 1))
        is_done = False
        while not is_done:
            is_done = request.wait_for(_RELEASE_MILLISECONDS)
            if hasattr(mmap, "MADV_DONTNEED"):  # Not on Windows.
                self._file.madvise(mmap.MADV_DONTNEED)


def _blocks_for(tokens: int) -> int:
    return -(-tokens // _BLOCK_TOKENS)


def _inputs(runs: Sequence[_Run], last: int) -> dict[str, np.ndarray]:
    """The runs go end to end, and the logits of each one's `last` tokens are wanted."""
    positions = [run.start + np.arange(len(run.tokens)) for run in runs]
    blocks = [run.blocks[: _blocks_for(run.start + len(run.tokens))] for run in runs]
    begins = np.cumsum([0, *map(len, positions)], dtype=np.int32)
    return {
        "input_ids": np.concatenate([run.tokens for run in runs], dtype=np.int64),
        "position_ids": np.concatenate(positions, dtype=np.int64),
        "wanted": (begins[1:, None] + np.arange(-last, 0, dtype=np.int64)).ravel(),
        "max_context_len": np.array(max(each[-1] for each in positions) + 1, np.int32),
        "past_lens": np.array([run.start for run in runs], np.int32),
        "subsequence_begins": begins,
        "block_indices": np.concatenate(blocks, dtype=np.int32),
        "block_indices_begins": np.cumsum([0, *map(len, blocks)], dtype=np.int32),
    }
