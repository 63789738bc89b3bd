"""The reading stage's interface."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from zoomqa.core.answer import Cause, Reading
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.documents.showing.context import context_of
from zoomqa.documents.splitting.regions import Region

OTHER = "other"  # The calibration for a reader whose probabilities mean little: it can't refuse.


class Task(NamedTuple):
    """A job other than answering, for a reader that follows instructions."""

    instructions: str
    examples: tuple[tuple[str, str], ...]  # Pairs of a text and its reply.
    max_tokens: int = 64


class Reader(ABC):
    """Writes an answer from a question and a few regions. Subclass it to bring your own."""

    context_words: ClassVar[int] = 0  # If set, the picks are widened to passages of about so many.
    texts_at_once: ClassVar[int] = 1  # For `perform_each`, where more at once are quicker.
    # The shipped calibrations that suit it, the best first. With none, its own confidence is used.
    calibrations: tuple[str, ...] = ()

    @abstractmethod
    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        """One reading for each question and its context."""

    def context(self, regions: Sequence[Region], question: str) -> str:
        """What `read` is given of the picked regions."""
        return context_of(regions, question)

    def perform(self, task: Task, text: str) -> Reading | None:
        """Its reply, with the probability of its least likely token. None if it can only answer."""
        return None

    def perform_each(self, task: Task, texts: Sequence[str]) -> Sequence[Reading | None]:
        return [self.perform(task, text) for text in texts]

    def verify(self, question: str, answer: str, support: str) -> float | None:
        """The log-odds that `support` alone gives this answer. None if it can't judge that."""
        return None

    def warm_up(self) -> None:  # noqa: B027 (optional to override)
        """Loads whatever would otherwise wait for the first question."""

    def read_with_causes(
        self, questions: Sequence[str], contexts: Sequence[str], causes: Sequence[Sequence[Cause]]
    ) -> list[Reading]:
        """Override this too if the reader can use each question's causal relations."""
        return self.read(questions, contexts)

    def check_language(self, text: str, source: str) -> None:  # noqa: B027 (optional to override)
        """Raises ZoomQAError if this reader can't read `text`."""

    def answers_in(self, text: str) -> bool:
        """False for a language that it answers badly. The best sentence is then the answer."""
        try:
            self.check_language(text, "")
        except ZoomQAError:
            return False
        return True


def check_language(reader: Reader, examples: Sequence[Example]) -> None:
    """For training, in which the reader has to read everything itself."""
    reader.check_language(" ".join(example.question for example in examples), "the questions")
    for document in dict.fromkeys(example.document for example in examples):
        reader.check_language(document.text, document.id)
