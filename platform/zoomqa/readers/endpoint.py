"""A language model behind an OpenAI-compatible endpoint, as the reader."""

import math
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from threading import BoundedSemaphore

from zoomqa.core.answer import Reading
from zoomqa.core.errors import ReaderUnavailableError, ZoomQAError
from zoomqa.readers.base import Reader
from zoomqa.readers.chat import PREFIX, Chat

_PROMPT = (
    "Text: {context}\n\nQuestion: {question}\n\n"
    "Answer from the text alone, in a few words, in the language of the question. "
    'If the text doesn\'t say, reply "not stated".'
)
_REFUSAL = re.compile(
    r"(?i)\W*(?:answer\W+)?(?:(?:it|this|that|the answer)(?: is|'s) )?not stated\b"
)
_UNMEASURED_CONFIDENCE = 0.7  # Not certain, but above where the pipeline would quote instead.


class EndpointReader(Reader):
    """`address` is `http(s)://host:port/v1#model`."""

    def __init__(self, address: str, *, threads: int | None = None) -> None:
        self._address, self._chat = address, Chat(address)
        self._calls = BoundedSemaphore(self._chat.limits.concurrency)  # For all callers together.

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return EndpointReader, (self._address,)

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        """If one call fails for good, they all do: an empty answer would be scored as wrong."""
        with ThreadPoolExecutor(self._chat.limits.concurrency) as pool:
            return list(pool.map(self._read, questions, contexts))

    def _read(self, question: str, context: str) -> Reading:
        with self._calls:
            reply = self._chat.reply(_PROMPT.format(question=question, context=context))
        if not reply.text and (reply.was_cut_off or reply.has_thought):
            raise ZoomQAError(
                f"the reader gave no answer, but only thoughts; raise {PREFIX}THINKING_TOKENS"
            )
        if not reply.text:
            raise ReaderUnavailableError(f"{self._chat.url}: gave no answer")
        if _REFUSAL.match(reply.text):
            return Reading("", 0, doubt=1)
        scores = reply.log_probabilities
        return Reading(reply.text, math.exp(fmean(scores)) if scores else _UNMEASURED_CONFIDENCE)
