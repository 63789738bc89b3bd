"""The two engines on which a seq2seq model writes its drafts."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from tokenizers import Encoding, Tokenizer

from zoomqa.core.cancellation import on_threads
from zoomqa.core.machine import available_cores
from zoomqa.pretrained import int8
from zoomqa.pretrained.copies import copy_of, tokenizer_in
from zoomqa.pretrained.engine import ctranslate2
from zoomqa.pretrained.gpu import gpu_is_usable
from zoomqa.pretrained.t5 import SHAPE, T5

_MAX_ANSWER_TOKENS = 96
_SCORED_TOKENS = 12  # Of a reference. By then the reader has found its place, or has not.
_BATCH_TOKENS = 1024  # Small batches stay in the CPU's cache, and were the fastest.

Drafts = list[tuple[list[str], float]]  # The tokens of each, and its log-probability.


class Task(NamedTuple):
    source: Encoding
    reference: Encoding | None = None  # Its likelihood is wanted too.


class Written(NamedTuple):
    drafts: Drafts
    likelihood: float  # The geometric mean over the reference's first tokens.


class Writer(Protocol):
    tokenizer: Tokenizer

    def write(self, tasks: Sequence[Task], drafts: int) -> list[Written]: ...


def load_writer(name: str, threads: int | None, *, for_batches: bool) -> Writer:
    if not for_batches and not gpu_is_usable():
        folder = onnx_copy(name)
        if (folder / SHAPE).exists():
            return OnnxWriter(folder, threads or available_cores())
    return CTranslateWriter(name, threads)


def onnx_copy(name: str) -> Path:
    return copy_of(name, "onnx-v2", _export)


def _export(source: Path, folder: Path) -> None:
    from zoomqa.pretrained.t5.export import export

    export(source, folder)


class OnnxWriter:
    """It takes each input by itself, so a draft doesn't depend on what else was asked."""

    def __init__(self, folder: Path, threads: int) -> None:
        self.tokenizer, self._threads = tokenizer_in(folder), threads
        self._model = T5(folder, min(threads, int8.MAX_SHARING_THREADS))

    def write(self, tasks: Sequence[Task], drafts: int) -> list[Written]:
        return on_threads(lambda task: self._write(task, drafts), tasks, self._threads)

    def _write(self, task: Task, drafts: int) -> Written:
        model, name = self._model, self.tokenizer.id_to_token
        memories, likelihood = model.encode(task.source.ids), 0.0
        if task.reference:
            likelihood = _geometric_mean(model.score(memories, task.reference.ids[:_SCORED_TOKENS]))
        written = model.write(memories, drafts, _MAX_ANSWER_TOKENS)
        return Written([([name(id_) or "" for id_ in ids], s) for ids, s in written], likelihood)


class CTranslateWriter:
    def __init__(self, name: str, threads: int | None) -> None:
        self._name, self._threads = name, threads
        self.tokenizer, self._lone_model = self._load(lone=True)

    def write(self, tasks: Sequence[Task], drafts: int) -> list[Written]:
        model = self._batch_model if len(tasks) > 1 else self._lone_model
        results = model.translate_batch(
            [task.source.tokens for task in tasks],
            beam_size=drafts,
            num_hypotheses=drafts,
            length_penalty=0,  # With any other, the search ends once a few short drafts have.
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            max_input_length=0,  # The default cuts the input off without a word.
            max_decoding_length=_MAX_ANSWER_TOKENS,
            return_scores=True,
        )
        likelihoods = self._likelihoods(model, tasks)
        return [
            Written(list(zip(result.hypotheses, result.scores, strict=True)), likelihoods.get(n, 0))
            for n, result in enumerate(results)
        ]

    def _likelihoods(self, model: Any, tasks: Sequence[Task]) -> dict[int, float]:
        # It adds the marks of a target's start and end itself.
        targets = {n: _unmarked(task.reference) for n, task in enumerate(tasks) if task.reference}
        if not targets:
            return {}
        results = model.score_batch(
            [tasks[number].source.tokens for number in targets],
            [tokens[:_SCORED_TOKENS] for tokens in targets.values()],
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            max_input_length=0,
        )
        means = (_geometric_mean(result.log_probs[:_SCORED_TOKENS]) for result in results)
        return dict(zip(targets, means, strict=True))

    @cached_property
    def _batch_model(self) -> Any:
        """CTranslate2 fixes its threads when it loads, and batches do best on one core each."""
        if self._threads == 1 or gpu_is_usable():
            return self._lone_model
        return self._load(lone=False)[1]

    def _load(self, *, lone: bool) -> tuple[Tokenizer, Any]:
        unfit = "can't be a reader, which is a seq2seq model"
        return int8.load(self._name, ctranslate2.Translator, self._threads, unfit=unfit, lone=lone)


def _unmarked(encoding: Encoding) -> list[str]:
    pairs = zip(encoding.tokens, encoding.special_tokens_mask, strict=True)
    return [token for token, is_mark in pairs if not is_mark]


def _geometric_mean(log_probabilities: Sequence[float]) -> float:
    return float(np.exp(np.mean(log_probabilities)))
