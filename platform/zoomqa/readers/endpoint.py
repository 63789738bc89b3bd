"""A language model behind an OpenAI-compatible endpoint, as the reader."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import fmean
from typing import Any
from urllib.parse import urldefrag

import openai
from pydantic import Field

from zoomqa.core.answer import Reading
from zoomqa.core.errors import ReaderUnavailableError, ZoomQAError, first_line
from zoomqa.readers.base import Reader
from zoomqa.settings import Settings

_PREFIX = "ZOOMQA_READER_"
_PROMPT = (
    "Text: {context}\n\nQuestion: {question}\n\n"
    "Answer from the text alone, in a few words, in the language of the question."
)


class _Limits(Settings):
    timeout: float = Field(default=60, gt=0)
    concurrency: int = Field(default=4, ge=1, le=1024)
    retries: int = Field(default=3, ge=0)
    max_tokens: int = Field(default=96, ge=1)


class EndpointReader(Reader):
    """`address` is `http(s)://host:port/v1#model`. Limits and key come from the environment."""

    def __init__(self, address: str, *, threads: int | None = None) -> None:
        self._url, self._model = urldefrag(address)
        if "@" in self._url:  # It would be saved with a model, and shown in errors.
            raise ZoomQAError(f"give the endpoint's key in {_PREFIX}API_KEY, not in its address")
        if not self._url.startswith(("http://", "https://")) or not self._model:
            raise ZoomQAError(f"{address}: an endpoint is http(s)://host:port/v1#model")
        given = {name: os.environ.get(_PREFIX + name.upper()) for name in _Limits.model_fields}
        self._limits = _Limits.of({name: value for name, value in given.items() if value})
        # Never OPENAI_API_KEY, the client's default: it is not meant for every server.
        self._key = os.environ.get(f"{_PREFIX}API_KEY", "").strip()
        self._client = openai.OpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            timeout=self._limits.timeout,
            max_retries=self._limits.retries,
        )

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return EndpointReader, (f"{self._url}#{self._model}",)

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        """If one call fails for good, they all do: an empty answer would be scored as wrong."""
        with ThreadPoolExecutor(self._limits.concurrency) as pool:
            return list(pool.map(self._read, questions, contexts))

    def _read(self, question: str, context: str) -> Reading:
        prompt = _PROMPT.format(question=question, context=context)
        with self._explained():
            choice: Any = self._client.chat.completions.create(
                model=self._model,
                messages=[{"role": "user", "content": prompt}],
                temperature=0,
                max_tokens=self._limits.max_tokens,
                logprobs=True,
            ).choices[0]
            text = (choice.message.content or "").strip()
            scores = [
                token.logprob for token in (choice.logprobs and choice.logprobs.content) or []
            ]
        if not text:
            raise ReaderUnavailableError(
                f"{self._url}: gave no answer; a model that reasons first needs a higher "
                f"{_PREFIX}MAX_TOKENS"
            )
        return Reading(text, math.exp(fmean(scores)) if scores else 1.0)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except openai.APIError as error:
            cause = first_line(error).replace(self._key or "\0", "...")[:200]
            raise ReaderUnavailableError(f"{self._url}: the reader failed ({cause})") from None
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise ReaderUnavailableError(f"{self._url}: did not send a chat completion") from error
