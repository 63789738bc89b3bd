"""Follow-ups: the reader writes each out in full, from the questions before it."""

from collections.abc import Sequence
from typing import NamedTuple

from zoomqa.core.answer import Turn
from zoomqa.pipeline.plans.choosing import intent_of
from zoomqa.readers.base import Reader, Task
from zoomqa.text.intents import FOLLOW_UP, Intent
from zoomqa.text.words import words

_TURNS = 2
_MOST_CHARACTERS = 300  # Of an earlier question or answer.
_LIKELY = 0.5  # From this probability, the reader is told that it is a follow-up.
_SURE = 0.9  # And from this, one that is not written out is declined.

IN_FULL = Task(
    "Rewrite the last question in full, so that someone who hasn't seen the conversation would "
    "understand it. Don't answer it. Leave a question on a new subject as it is.",
    (
        (
            "Q: How long may senior drivers keep a van?\nA: three days\nFollow-up: And trainees?",
            "How long may trainee drivers keep a van?",
        ),
        (
            "Q: Who runs the Leeds depot?\nA: Ida Marsh\nFollow-up: Since when?",
            "Since when has Ida Marsh run the Leeds depot?",
        ),
        (
            "Q: When is the canteen open?\nA: 8 to 3\nQ: Is it possible to park overnight?",
            "Is it possible to park overnight?",
        ),
        (
            "Q: Can I tow a trailer with an Orla van?\nA: No\nFollow-up: Why?",
            "Why can't I tow a trailer with an Orla van?",
        ),
        (
            "Q: How much can I claim for a hotel?\nA: £90\nQ: What if it's in London?",
            "How much can I claim for a hotel in London?",
        ),
    ),
)


class Request(NamedTuple):
    """A question in its conversation."""

    question: str
    intent: Intent
    earlier: Sequence[Turn] = ()

    @classmethod
    def of(cls, question: str, earlier: Sequence[Turn] = ()) -> "Request":
        return cls(question, intent_of(question, in_conversation=bool(earlier)), earlier)

    @property
    def may_follow_up(self) -> bool:
        return self.intent.name == FOLLOW_UP

    def understood_by(self, reader: Reader) -> "Request":
        """As a question that stands alone. Only one that may be a follow-up costs any reading."""
        if not self.may_follow_up:
            return self
        reading = reader.perform(IN_FULL, self._conversation())
        if reading and words(reading.text) not in ([], words(self.question)):
            return Request.of(reading.text)
        return self if self.intent.probability >= _SURE else Request.of(self.question)

    def _conversation(self) -> str:
        lines = [
            f"{speaker}: {text[:_MOST_CHARACTERS]}"
            for turn in self.earlier[-_TURNS:]
            for speaker, text in zip("QA", turn, strict=True)
            if text
        ]
        last = f"{'Follow-up' if self.intent.probability >= _LIKELY else 'Q'}: {self.question}"
        return "\n".join(" ".join(line.split()) for line in [*lines, last])
