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
_SURELY = 0.9  # A follow-up that can't be written out is declined from this probability.


def _shown(earlier: Sequence[Turn], question: str) -> str:
    lines = []
    for turn in earlier[-_TURNS:]:
        lines.append(f"Q: {turn.question[:_MOST_CHARACTERS]}")
        if turn.answer:
            lines.append(f"A: {turn.answer[:_MOST_CHARACTERS]}")
    return "\n".join(" ".join(line.split()) for line in [*lines, f"Last: {question}"])


_EXAMPLES = (
    (
        Turn("How long may senior drivers keep a van?", "three days"),
        "And trainees?",
        "How long may trainee drivers keep a van?",
    ),
    (
        Turn("Who runs the Leeds depot?", "Ida Marsh"),
        "what's her number?",
        "What is Ida Marsh's number?",
    ),
    (
        Turn("When is the canteen open?", "8 to 3"),
        "Is it possible to park overnight?",
        "Is it possible to park overnight?",
    ),
    (
        Turn("Can I tow a trailer with an Orla van?", "No"),
        "Why not?",
        "Why can't I tow a trailer with an Orla van?",
    ),
    (
        Turn("How do I claim for fuel?", "fill in form T2"),
        "Is there a deadline?",
        "Is there a deadline to claim for fuel?",
    ),
)
IN_FULL = Task(
    "Rewrite the last question so that it can be understood alone, using the conversation. "
    "Don't answer it. If it is clear alone, or on a new subject, repeat it unchanged.",
    tuple((_shown([turn], question), whole) for turn, question, whole in _EXAMPLES),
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
        reading = reader.perform(IN_FULL, _shown(self.earlier, self.question))
        if not reading or not words(reading.text):
            return self if self.intent.probability >= _SURELY else Request.of(self.question)
        is_same = words(reading.text) == words(self.question)
        return Request.of(self.question if is_same else reading.text)
