"""The two engines on which a seq2seq model writes its drafts."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from tokenizers import Encoding, Tokenizer

from zoomqa.core.cancellation import on_threads
from zoomqa.core.machine import available_cores
from zoomqa.pretrained import int8
from zoomqa.pretrained.copies import copy_of, tokenizer_in
from zoomqa.pretrained.engine import ctranslate2
from zoomqa.pretrained.gpu import gpu_is_usable
from zoomqa.pretrained.t5 import SHAPE, T5

_MAX_ANSWER_TOKENS = 96
_BATCH_TOKENS = 1024  # Small batches stay in the CPU's cache, and were the fastest.

Drafts = list[tuple[list[str], float]]  # The tokens of each, and its log-probability.


class Writer(Protocol):
    tokenizer: Tokenizer

    def write(self, sources: Sequence[Encoding], drafts: int) -> list[Drafts]: ...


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

    def write(self, sources: Sequence[Encoding], drafts: int) -> list[Drafts]:
        return on_threads(lambda source: self._write(source, drafts), sources, self._threads)

    def _write(self, source: Encoding, drafts: int) -> Drafts:
        model, name = self._model, self.tokenizer.id_to_token
        written = model.write(model.encode(source.ids), drafts, _MAX_ANSWER_TOKENS)
        return [([name(id_) or "" for id_ in ids], score) for ids, score in written]


class CTranslateWriter:
    def __init__(self, name: str, threads: int | None) -> None:
        self._name, self._threads = name, threads
        self.tokenizer, self._lone_model = self._load(lone=True)

    def write(self, sources: Sequence[Encoding], drafts: int) -> list[Drafts]:
        model = self._batch_model if len(sources) > 1 else self._lone_model
        results = model.translate_batch(
            [source.tokens for source in sources],
            beam_size=drafts,
            num_hypotheses=drafts,
            length_penalty=0,  # With any other, the search ends once a few short drafts have.
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            max_input_length=0,  # The default cuts the input off without a word.
            max_decoding_length=_MAX_ANSWER_TOKENS,
            return_scores=True,
        )
        return [list(zip(result.hypotheses, result.scores, strict=True)) for result in results]

    @cached_property
    def _batch_model(self) -> Any:
        """CTranslate2 fixes its threads when it loads, and batches do best on one core each."""
        if self._threads == 1 or gpu_is_usable():
            return self._lone_model
        return self._load(lone=False)[1]

    def _load(self, *, lone: bool) -> tuple[Tokenizer, Any]:
        unfit = "can't be a reader, which is a seq2seq model"
        return int8.load(self._name, ctranslate2.Translator, self._threads, unfit=unfit, lone=lone)
