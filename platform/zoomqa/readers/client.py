"""One conversation with an OpenAI-compatible server, in whichever dialect its model takes."""

import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urldefrag

import openai
from pydantic import Field

from zoomqa.core.errors import ReaderUnavailableError, ZoomQAError, first_line
from zoomqa.core.machine import environment
from zoomqa.settings import Settings

PREFIX = "ZOOMQA_READER_"

Messages = list[dict[str, str]]

_OPTIONAL = ("max_tokens", "temperature", "logprobs")  # Some models refuse each.
_ABOUT_THE_PROMPT = (400, 413, 422)
_ABOUT_AN_OPTION = (400, 403, 422)
# A chat template may open the thought itself, and a limit may cut it off before it closes.
_THOUGHT = re.compile(r"(?is)\A(?:.*</think(?:ing)?>|\s*<think(?:ing)?>.*)")

_OUT_OF_TOKENS = "or model output limit was reached"  # OpenAI's 400, for a model still thinking.
_TOO_LONG = re.compile(r"context (?:length|size|window)|too large")
# No tokeniser takes more than one of these as a token, but for a rare pair.
_PIECE = re.compile(r"[A-Za-z]+|\d{1,3}|[^\x00-\x7f]{4}|[.,;:?!]+(?= )")
_LEAST_CONTEXT = 256
_OLLAMA = "fp_ollama"


class _PromptRefusedError(ZoomQAError):
    pass


class Limits(Settings):
    timeout: float = Field(default=60, gt=0)
    concurrency: int = Field(default=4, ge=1, le=1024)
    retries: int = Field(default=3, ge=0)
    max_tokens: int = Field(default=96, ge=1)
    thinking_tokens: int = Field(default=4096, ge=0)


@dataclass(frozen=True)
class Reply:
    text: str  # Without the model's thoughts.
    log_probabilities: list[float]  # Of its tokens, if the server gives them.
    was_cut_off: bool
    has_thought: bool


class Chat:
    """`address` is `http(s)://host:port/v1#model`. Limits and key come from the environment."""

    def __init__(self, address: str) -> None:
        self.url, self._model = urldefrag(address)
        if "@" in self.url:  # It would be saved with a model, and shown in errors.
            raise ZoomQAError(f"give the endpoint's key in {PREFIX}API_KEY, not in its address")
        if not self.url.startswith(("http://", "https://")) or not self._model:
            raise ZoomQAError(f"{address}: an endpoint is http(s)://host:port/v1#model")
        given = {name: os.environ.get(PREFIX + name.upper()) for name in Limits.model_fields}
        self.limits = Limits.of({name: value for name, value in given.items() if value})
        self._key = os.environ.get(f"{PREFIX}API_KEY", "").strip()
        self._refused: frozenset[str] = frozenset()
        self._thinks = False
        # What the client takes from OPENAI_* is meant for OpenAI, and not for every server.
        omitted = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project"], openai.Omit())
        with environment(OPENAI_CUSTOM_HEADERS=""):
            self._client = openai.OpenAI(
                base_url=self.url,
                api_key=self._key or "none",
                default_headers=omitted,
                timeout=self.limits.timeout,
                max_retries=self.limits.retries,
            )

    def reply(self, messages: Messages, least_tokens: int = 0) -> Reply:
        """A model that runs out of tokens while it thinks gets more, from then on."""
        limits, tokens = self.limits, max(self.limits.max_tokens, least_tokens)
        if not self._thinks:
            reply = self._reply(messages, tokens)
            needs_more = reply.was_cut_off and (reply.has_thought or not reply.text)
            if not (needs_more and limits.thinking_tokens):
                return reply
            self._thinks = True
        try:
            return self._reply(messages, tokens + limits.thinking_tokens)
        except _PromptRefusedError:
            # vLLM refuses a limit that its context has no room for. With none, it uses what it has.
            return self._reply(messages, None)

    def _reply(self, messages: Messages, tokens: int | None) -> Reply:
        refused = self._refused
        while True:
            try:
                completion = self._complete(messages, tokens, refused)
                reply = _reply_in(completion)
                _require_whole(messages, completion)
            except openai.APIError as error:
                if _OUT_OF_TOKENS in str(error):
                    self._refused |= refused
                    return Reply("", [], was_cut_off=True, has_thought=True)
                if not (option := _option_refused(error, refused)):
                    raise self._explained(error) from None
                refused |= {option}
            except (AttributeError, IndexError, TypeError, ValueError) as error:
                raise ReaderUnavailableError(
                    f"{self.url}: did not send a chat completion"
                ) from error
            else:
                # Not sooner: a complaint about something else may have named an option.
                self._refused |= refused
                return reply

    def _complete(self, messages: Messages, tokens: int | None, refused: frozenset[str]) -> Any:
        options: dict[str, Any] = {"max_tokens": tokens, "temperature": 0, "logprobs": True}
        if "max_tokens" in refused:
            options["max_completion_tokens"] = tokens
        return self._client.chat.completions.create(
            model=self._model,
            messages=messages,
            **{
                name: value
                for name, value in options.items()
                if name not in refused and value is not None
            },
        )

    def _explained(self, error: openai.APIError) -> ZoomQAError:
        cause = first_line(error).replace(self._key or "\0", "...")[:300]
        if getattr(error, "status_code", None) in _ABOUT_THE_PROMPT:
            return _PromptRefusedError(
                f"the reader refused this question; if its text is too long, ask for fewer "
                f"sentences ({cause})"
            )
        return ReaderUnavailableError(f"{self.url}: the reader failed ({cause})")


def _option_refused(error: openai.APIError, already: frozenset[str]) -> str | None:
    if getattr(error, "status_code", None) not in _ABOUT_AN_OPTION:
        return None
    if _TOO_LONG.search(str(error)):  # It names `max_tokens`, which the server does take.
        return None
    return next((name for name in _OPTIONAL if name in str(error) and name not in already), None)


def _require_whole(messages: Messages, completion: Any) -> None:
    """Ollama cuts a prompt down to its context, which is a power of two, and says nothing."""
    read = getattr(completion.usage, "prompt_tokens", None)
    if not read or read < _LEAST_CONTEXT:  # Some servers send a placeholder.
        return
    least = sum(len(_PIECE.findall(message["content"])) for message in messages)
    fills_context = read > 1000 and 1 in (read.bit_count(), (read + 1).bit_count())
    if read < least or (fills_context and completion.system_fingerprint == _OLLAMA):
        raise ZoomQAError(
            f"the reader's server cut the prompt to {read:,} tokens; give it a longer context "
            "(for Ollama, OLLAMA_CONTEXT_LENGTH), or ask for fewer sentences"
        )


def _reply_in(completion: Any) -> Reply:
    choice = completion.choices[0]
    content = choice.message.content or ""
    text = _THOUGHT.sub("", content)
    apart = any(getattr(choice.message, name, None) for name in ("reasoning", "reasoning_content"))
    tokens = (choice.logprobs and choice.logprobs.content) or []
    return Reply(
        text.strip(),
        _last_scores(tokens, len(text.lstrip())),
        was_cut_off=choice.finish_reason == "length",
        has_thought=apart or text != content,
    )


def _last_scores(tokens: list[Any], characters: int) -> list[float]:
    """Those of the answer, which comes after any thoughts."""
    scores = []
    for token in reversed(tokens):
        if characters <= 0:
            break
        scores.append(float(token.logprob))
        characters -= len(token.token)
    return scores
