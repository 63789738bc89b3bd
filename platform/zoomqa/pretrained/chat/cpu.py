"""A converted chat model on OpenVINO: int8 weights, and products in int8 where the CPU has them."""

import mmap
from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np

from zoomqa.pretrained.chat.runtime import GRAPH, openvino, paged_attention_transformation

_BLOCK_TOKENS = 32  # The size of a page of the cache, which OpenVINO's CPU plug-in fixes.
_ACTIVATION_GROUP = 128  # Values that share a scale. Its default, 32, takes half as long again.
_RELEASE_MILLISECONDS = 50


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
        self._model, self._capacity = core.compile_model(graph, "CPU", options), capacity
        self._request = self._new_request()
        self._pack_weights()

    def logits(self, tokens: Sequence[int], start: int, last: int) -> np.ndarray:
        return self._request.infer(_inputs(tokens, start, last))[0][0]

    def fork(self) -> "CpuEngine":
        other = copy(self)
        other._request = self._new_request()
        return other

    def _new_request(self) -> Any:
        request = self._model.create_infer_request()
        for port in self._model.inputs:
            if "_cache." in port.any_name:
                request.set_tensor(port, _pages(port, -(-self._capacity // _BLOCK_TOKENS)))
        return request

    def _pack_weights(self) -> None:
        """The first pass copies the weights into its own layout. The file's pages are let go as it
        works, or the model would be in memory twice."""
        self._request.start_async(_inputs([0] * _BLOCK_TOKENS, 0, 1))
        is_done = False
        while not is_done:
            is_done = self._request.wait_for(_RELEASE_MILLISECONDS)
            if hasattr(mmap, "MADV_DONTNEED"):  # Not on Windows.
                self._file.madvise(mmap.MADV_DONTNEED)


def _pages(port: Any, count: int) -> Any:
    """They take memory only once they are written to."""
    page = [size.get_length() for size in list(port.partial_shape)[1:]]
    return openvino.Tensor(port.element_type, [count, *page])


def _inputs(tokens: Sequence[int], start: int, last: int) -> dict[str, np.ndarray]:
    end = start + len(tokens)
    blocks = -(-end // _BLOCK_TOKENS)
    return {
        "input_ids": np.array(tokens, np.int64),
        "position_ids": np.arange(start, end, dtype=np.int64),
        "wanted": np.arange(len(tokens) - last, len(tokens), dtype=np.int64),
        "max_context_len": np.array(end, np.int32),
        "past_lens": np.array([start], np.int32),
        "subsequence_begins": np.array([0, len(tokens)], np.int32),
        "block_indices": np.arange(blocks, dtype=np.int32),
        "block_indices_begins": np.array([0, blocks], np.int32),
    }
