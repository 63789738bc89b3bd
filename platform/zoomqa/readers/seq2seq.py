"""A pretrained sequence-to-sequence model as the reader."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, partial
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Encoding, Tokenizer

from zoomqa.core.answer import Reading
from zoomqa.core.errors import ZoomQAError
from zoomqa.pretrained import hub
from zoomqa.pretrained.writers import Drafts, load_writer
from zoomqa.readers.base import OTHER, Reader
from zoomqa.readers.consensus import consensus
from zoomqa.readers.prompts import Prompts
from zoomqa.readers.spelling import LOST, Speller
from zoomqa.settings import FAST
from zoomqa.settings.saved import MANIFEST
from zoomqa.text.languages import is_foreign
from zoomqa.text.questions import is_yes_or_no

_DRAFTS = 4
_MOST_DOUBT = 0.9999
_WINDOW_TOKENS = 768
_WINDOW_OVERLAP = 96
_LANGUAGE_SAMPLE = 6000
_UNKNOWN_SHARE = 0.15
_UNKNOWN_LETTERS = 5
_UNKNOWN = "<unk>"
_OTHER_ALPHABETS = "añ são łza λόγω"  # A vocabulary for many languages has all of these.


@lru_cache(maxsize=10_000)
def _survives(tokenizer: Tokenizer, character: str) -> str:
    return tokenizer.decode(tokenizer.encode(character, add_special_tokens=False).ids)


@lru_cache(maxsize=256)  # A service sees the same documents again and again.
def _count_letters(tokenizer: Tokenizer, text: str) -> tuple[int, int]:
    """Those that are unknown to the tokenizer, and all."""
    encoding, unknown = tokenizer.encode(text), tokenizer.token_to_id(_UNKNOWN)
    spans = (s for s, id_ in zip(encoding.offsets, encoding.ids, strict=True) if id_ == unknown)
    lost = sum(letter.isalpha() for start, end in spans for letter in text[start:end])
    return lost, sum(map(str.isalpha, text))


class Seq2SeqReader(Reader):
    """Runs in int8. A long context is read in windows, and the surest answer wins.

    A model that has an adapter or can refuse answers with the consensus of several `drafts`.
    Others decode greedily, which keeps them quick as judges of the reward.
    """

    calibrations: tuple[str, ...] = (OTHER,)

    def __init__(
        self,
        name: str,
        *,
        threads: int | None = None,
        drafts: int | None = None,
        prompts: Prompts | None = None,
    ) -> None:
        self._name, self._threads = name, threads
        self._prompts = prompts or Prompts.of(name)
        self.calibrations = (FAST,) if self._prompts.refusal else self.calibrations
        has_adapter = (Path(name) / hub.ADAPTER_CONFIG).exists()
        self._drafts = drafts or (_DRAFTS if has_adapter or self._prompts.refusal else 1)
        self._writer = load_writer(name, threads, for_batches=self._drafts == 1)
        self._tokenizer = self._writer.tokenizer

    def __getstate__(self) -> dict[str, Any]:
        options = {"threads": self._threads, "drafts": self._drafts, "prompts": self._prompts}
        return {"name": self._name, **options}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Seq2SeqReader.__init__(self, **state)

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        windows = [self._windows(*pair) for pair in zip(questions, contexts, strict=True)]
        sources = [window for group in windows for window in group]
        written, readings = iter(self._writer.write(sources, self._drafts)), []
        for question, context, group in zip(questions, contexts, windows, strict=True):
            answers = [
                self._answer(each, question, context) for each in islice(written, len(group))
            ]
            readings.append(max(answers, key=lambda each: each.confidence * (1 - each.doubt)))
        return readings

    def _answer(self, written: Drafts, question: str, context: str) -> Reading:
        drafts, doubt = self._weighed(written)
        if not drafts:
            return Reading("", 0.0, doubt)
        best = consensus(drafts)
        text = Speller(question, context, partial(_survives, self._tokenizer)).respell(best.text)
        return Reading(text, best.confidence if text else 0.0, doubt)

    def _weighed(self, written: Drafts) -> tuple[list[Reading], float]:
        """The drafts that answer, each given that there is an answer; and the refusals' share."""
        texts = [self._decoded(tokens) for tokens, _ in written]
        lengths = np.array([len(tokens) + 1 for tokens, _ in written])  # With the end mark.
        probabilities = np.exp([score for _, score in written])
        refuses = np.array([self._prompts.is_refusal(text) for text in texts])
        doubt = min(float(probabilities[refuses].sum()), _MOST_DOUBT)
        shares = np.minimum(probabilities / (1 - doubt), 1)
        if self._prompts.refusal:  # Between two words, a mean over tokens would hide a near tie.
            lengths[[is_yes_or_no(text) for text in texts]] = 1
        drafts = map(Reading, texts, (shares ** (1 / lengths)).tolist())
        return list(compress(drafts, ~refuses)), doubt

    def answers_in(self, text: str) -> bool:
        return super().answers_in(text) and not (self._is_english_only and is_foreign(text))

    @cached_property
    def _is_english_only(self) -> bool:
        """A model that was fine-tuned here may have learned its user's language."""
        is_fine_tuned = (Path(self._name).parent / MANIFEST).exists()
        return not is_fine_tuned and _count_letters(self._tokenizer, _OTHER_ALPHABETS)[0] > 0

    def check_language(self, text: str, source: str) -> None:
        """A script outside the vocabulary reaches the model as nothing but unknown tokens."""
        step = max(200, 200 * len(text) // _LANGUAGE_SAMPLE)
        sample = " ".join(text[start : start + 200] for start in range(0, len(text), step))
        lost, letters = _count_letters(self._tokenizer, sample)
        if lost >= min(_UNKNOWN_LETTERS, letters) and lost > _UNKNOWN_SHARE * letters:
            raise ZoomQAError(
                f"{source}: the reader can't read this language ({lost / letters:.0%} of its "
                "letters are unknown to it); choose a multilingual model with --reader"
            )

    def _windows(self, question: str, context: str) -> list[Encoding]:
        before, after, passage = (
            self._tokenizer.encode(text, add_special_tokens=False)
            for text in (*self._prompts.around(question), f" {context}")
        )
        passage.truncate(_WINDOW_TOKENS, stride=_WINDOW_OVERLAP)
        parts = [passage, *passage.overflowing]
        windows = (Encoding.merge([before, part, after]) for part in parts)
        return [self._tokenizer.post_process(window) for window in windows]

    def _decoded(self, tokens: list[str]) -> str:
        kept = (LOST if t == _UNKNOWN else t for t in tokens if t not in self._special_tokens)
        return self._tokenizer.decoder.decode(list(kept)).strip()

    @cached_property
    def _special_tokens(self) -> set[str]:
        added = self._tokenizer.get_added_tokens_decoder().values()
        return {token.content for token in added if token.special} - {_UNKNOWN}
