"""A chat model as it was published, in torch. This is for NVIDIA's GPUs, which OpenVINO lacks."""

from collections.abc import Sequence
from copy import copy, deepcopy
from pathlib import Path

import numpy as np
import torch
import transformers

from zoomqa.pretrained import hub

_HEADROOM = 1.3  # For the cache and the activations, beside the weights.


class TorchEngine:
    def __init__(self, source: Path, device: str, dtype: torch.dtype) -> None:
        model = transformers.AutoModelForCausalLM.from_pretrained(
            source, dtype=dtype, use_safetensors=True
        )
        self._model, self._cache = model.to(device).eval(), transformers.DynamicCache()

    @torch.inference_mode()
    def logits(self, tokens: Sequence[int], start: int, last: int) -> np.ndarray:
        if surplus := self._cache.get_seq_length() - start:
            self._cache.crop(-surplus)
        inputs = torch.tensor([tokens], device=self._model.device)
        output = self._model(inputs, cache=self._cache, logits_to_keep=last)
        return output.logits[0].float().cpu().numpy()

    def fork(self) -> "TorchEngine":
        other = copy(self)
        other._cache = transformers.DynamicCache()
        return other

    @torch.inference_mode()
    def branches(self, count: int, kept: int, room: int) -> list["TorchEngine"]:
        branches = [copy(self) for _ in range(count)]
        for branch in branches:
            branch._cache = deepcopy(self._cache)  # `logits` drops what lies past `kept`.
        return branches

    def step(
        self, branches: Sequence["TorchEngine"], tokens: Sequence[int], starts: Sequence[int]
    ) -> np.ndarray:
        steps = zip(branches, tokens, starts, strict=True)
        return np.concatenate([branch.logits([token], start, 1) for branch, token, start in steps])


def on_gpu(name: str) -> TorchEngine | None:
    """None if torch has no GPU that has room for the model, and takes bfloat16."""
    if not torch.cuda.is_available() or not torch.cuda.is_bf16_supported():
        return None
    source = hub.fetch(name)
    needed = _HEADROOM * sum(path.stat().st_size for path in source.glob("*.safetensors"))
    if torch.cuda.mem_get_info()[0] < needed:
        return None
    return TorchEngine(source, "cuda", torch.bfloat16)
