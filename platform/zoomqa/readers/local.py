"""An instruction-tuned model in this process, as the reader."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from threading import Lock

import numpy as np

from zoomqa.core.answer import Reading
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.machine import available_cores
from zoomqa.pretrained.chat import CAPACITY, ChatModel
from zoomqa.pretrained.chat.decoding import Engine, continued, predictions, side_by_side
from zoomqa.readers.base import Task
from zoomqa.readers.chat import REFUSED, ChatReader, performed, reading_of
from zoomqa.readers.instructions import ANSWERING, CHECK, REFUSAL, turn
from zoomqa.readers.verifying import VERIFYING, claim

_WINDOW_TOKENS = 2500
_RESERVED_TOKENS = 256  # For the reply, the check and the template's marks.
_CUT_OFF = "…"


class LocalReader(ChatReader):
    """Reads one question at a time, as one keeps a CPU's threads busy."""

    texts_at_once = 16

    def __init__(self, name: str, *, threads: int | None = None) -> None:
        self._name, self._threads, self._lock = name, threads, Lock()
        self._model = ChatModel(name)
        self._instructions = self._opening(ANSWERING)
        self._forks: dict[Task, Engine] = {}

    def __reduce__(self) -> tuple[partial["LocalReader"], tuple[str]]:
        return partial(LocalReader, threads=self._threads), (self._name,)

    def warm_up(self) -> None:
        with self._lock:
            self._engine  # noqa: B018 (it loads)
            self._engine_for(VERIFYING, self._opening(VERIFYING))

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        """A long context is read in windows, and the surest answer wins."""
        return [
            max(
                (self._read(question, window) for window in self._windows(context)),
                key=lambda reading: reading.confidence * (1 - reading.doubt),
            )
            for question, context in zip(questions, contexts, strict=True)
        ]

    def perform(self, task: Task, text: str) -> Reading:
        opening, stops = self._opening(task), self._model.template.stops
        prompt, start = self._prompt(text, len(opening)), len(opening)
        with self._lock:
            engine = self._engine_for(task, opening)
            (row,) = predictions(engine, prompt, start)
            first = int(row.argmax())
            reply, scores = continued(engine, prompt, start, first, stops, task.max_tokens)
        return self._performed(reply, [float(row[first]), *scores])

    def perform_each(self, task: Task, texts: Sequence[str]) -> list[Reading]:
        opening, stops = self._opening(task), self._model.template.stops
        prompts = [self._prompt(text, len(opening)) for text in texts]
        with self._lock:
            engine = self._engine_for(task, opening)
            replies = side_by_side(engine, prompts, len(opening), stops, task.max_tokens)
        return [self._performed(reply, scores) for reply, scores in replies]

    def verify(self, question: str, answer: str, support: str) -> float:
        opening = self._opening(VERIFYING)
        prompt = self._prompt(claim(question, answer, support), len(opening))
        with self._lock:
            return self._agreement(self._engine_for(VERIFYING, opening), prompt, len(opening))

    def _performed(self, reply: list[int], scores: list[float]) -> Reading:
        if reply[-1] not in self._model.template.stops:
            return REFUSED
        return performed(self._model.decode(reply[:-1]), scores)

    def _engine_for(self, task: Task, opening: list[int]) -> Engine:
        """Each task has a cache of its own, so that its instructions too are read only once."""
        if task not in self._forks:
            self._forks[task] = self._instructed(opening)
        return self._forks[task]

    @cached_property
    def _weights(self) -> Engine:
        return self._model.load(self._threads or available_cores())

    @cached_property
    def _engine(self) -> Engine:
        return self._instructed(self._instructions)

    def _instructed(self, opening: list[int]) -> Engine:
        """Its cache begins with the instructions, which are read only this once."""
        engine = self._weights.fork()
        predictions(engine, opening, 0)
        return engine

    def _opening(self, task: Task) -> list[int]:
        encode = self._model.encode
        examples = [(encode(user), encode(reply)) for user, reply in task.examples]
        return self._model.template.history(encode(task.instructions), examples)

    def _prompt(self, text: str, start: int) -> list[int]:
        prompt = self._model.encode(text) + self._model.template.before_reply
        if start + len(prompt) + _RESERVED_TOKENS > CAPACITY:
            raise ZoomQAError(
                f"the question and its evidence have {len(prompt):,} tokens, over the reader's "
                f"limit of {CAPACITY - start - _RESERVED_TOKENS:,}"
            )
        return prompt

    def _windows(self, context: str) -> Iterator[str]:
        window: list[str] = []
        tokens = 0
        for line in context.split("\n"):
            size = len(self._model.encode(line)) + 1
            if window and tokens + size > _WINDOW_TOKENS:
                yield "\n".join(window)
                window, tokens = [], 0
            window.append(line)
            tokens += size
        yield "\n".join(window)

    def _read(self, question: str, context: str) -> Reading:
        model, start = self._model, len(self._instructions)
        prompt = self._prompt(turn(question, context), start)
        stops, most = model.template.stops, ANSWERING.max_tokens
        with self._lock:
            first, score, doubt = self._begin(prompt)
            reply, scores = continued(self._engine, prompt, start, first, stops, most)
            written = reply[:-1] if reply[-1] in stops else reply
            text = model.decode(written) + _CUT_OFF * (written is reply)
            reading = reading_of(text, context, [score, *scores])
            if not reading.text:
                return reading
            check = self._check(written[-1], start + len(prompt) + len(written) - 1)
        return replace(reading, doubt=doubt, check=check)

    def _begin(self, prompt: list[int]) -> tuple[int, float, float]:
        """An answer's first token, its log-probability if there is an answer, and the doubt.

        The refusal is scored in the same pass as the prompt, and confidence decides on it later.
        """
        refusal, start = self._model.encode(REFUSAL), len(self._instructions)
        rows = predictions(self._engine, prompt + refusal[:-1], start, len(refusal))
        doubt = float(np.exp(rows[np.arange(len(refusal)), refusal].sum()))
        left = np.exp(rows[0].astype(np.float64))
        # Of "Not", what leads to "Not covered" and the like is still an answer.
        left[refusal[0]] *= doubt < left[refusal[0]] / 2
        first = int(left.argmax())
        return first, float(np.log(left[first] / left.sum())), doubt

    def _check(self, last: int, position: int) -> float:
        """Asks it about its answer, whose `last` token stands at `position`."""
        model, template = self._model, self._model.template
        tokens = [last, *template.after_assistant, *model.encode(CHECK), *template.before_reply]
        return self._agreement(self._engine, tokens, position)

    def _agreement(self, engine: Engine, tokens: list[int], position: int) -> float:
        """The log-odds of a yes against a no, as the next token."""
        (row,) = predictions(engine, tokens, position)
        return float(row[self._model.encode("Yes")[0]] - row[self._model.encode("No")[0]])
