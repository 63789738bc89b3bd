"""A language model behind an OpenAI-compatible endpoint, as the reader."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore

from zoomqa.core.answer import Reading
from zoomqa.core.errors import ReaderUnavailableError, ZoomQAError
from zoomqa.readers.base import Task
from zoomqa.readers.chat import REFUSED, ChatReader, performed, reading_of
from zoomqa.readers.client import PREFIX, Chat, Messages, Reply
from zoomqa.readers.instructions import conversation, messages


class EndpointReader(ChatReader):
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

    def perform(self, task: Task, text: str) -> Reading:
        reply = self._reply(messages(task, text), task.max_tokens)
        return REFUSED if reply.was_cut_off else performed(reply.text, reply.log_probabilities)

    def _read(self, question: str, context: str) -> Reading:
        reply = self._reply(conversation(question, context))
        return reading_of(reply.text, context, reply.log_probabilities)

    def _reply(self, turns: Messages, least_tokens: int = 0) -> Reply:
        with self._calls:
            reply = self._chat.reply(turns, least_tokens)
        if not reply.text and (reply.was_cut_off or reply.has_thought):
            raise ZoomQAError(
                f"the reader gave no answer, but only thoughts; raise {PREFIX}THINKING_TOKENS"
            )
        if not reply.text:
            raise ReaderUnavailableError(f"{self._chat.url}: gave no answer")
        return reply
