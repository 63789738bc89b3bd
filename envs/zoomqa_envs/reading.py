"""A reader's answers from an agent's picks, through the stage that answers a user's question."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from zoomqa.core.answer import Cause, Reading
from zoomqa.documents.query import Query
from zoomqa.documents.splitting.regions import Region
from zoomqa.pipeline.read import REFUSES_FROM, Answerer
from zoomqa.pipeline.select import Candidate, Selection
from zoomqa.pipeline.support import evidence_of
from zoomqa.readers.base import Reader
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel

_UNCALIBRATED = SavedModel(Path(), SelectorSettings())


class Outcome(NamedTuple):
    answer: str = ""  # Empty if the reader refused.
    words: int = 0  # How many the reader was given.


def selection_of(query: Query, picked: Sequence[Region]) -> Selection:
    """`picked` is in document order. An agent gives no scores, so each region gets 1."""
    candidate = Candidate(list(picked), evidence_of(picked))
    return Selection(query.question, [candidate], list(query.causes))


def read(selections: Sequence[Selection], reader: Reader, *, may_refuse: bool) -> list[Outcome]:
    """In one call of the reader. No answer is withheld for low confidence."""
    outcomes = []
    answerer = Answerer(_UNCALIBRATED, _InAnyLanguage(reader), min_confidence=0)
    for selection, (draft,) in zip(selections, answerer.drafts(selections), strict=True):
        refuses = may_refuse and draft.reading.doubt > REFUSES_FROM
        context = reader.context(draft.candidate.regions, selection.question)
        outcomes.append(Outcome("" if refuses else draft.reading.text, len(context.split())))
    return outcomes


class _InAnyLanguage(Reader):
    """A reward is for the reader's own words, so no quotation may stand in for them."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def context(self, regions: Sequence[Region], question: str) -> str:
        return self._reader.context(regions, question)

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        return self._reader.read(questions, contexts)

    def read_with_causes(
        self, questions: Sequence[str], contexts: Sequence[str], causes: Sequence[Sequence[Cause]]
    ) -> list[Reading]:
        return self._reader.read_with_causes(questions, contexts, causes)
