"""What comes of an agent's picks: they go through the stages that answer a user's question."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zoomqa.core.answer import Cause, Reading
from zoomqa.documents.query import Query
from zoomqa.documents.splitting.regions import Region
from zoomqa.pipeline.read import REFUSES_FROM, Answerer
from zoomqa.pipeline.select import Selection, select
from zoomqa.readers.base import Case, Judged, Reader
from zoomqa.selectors.base import Ranking, Selector
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa_envs.questions import Bank

_UNCALIBRATED = SavedModel(Path(), SelectorSettings())

Picked = tuple[int, ...]  # A question's number, and then its regions'.


class Outcome(NamedTuple):
    answer: str = ""
    words: int = 0
    likelihood: float = 0


def outcomes_of(
    picked: Sequence[Picked],
    bank: Bank,
    reader: Reader,
    *,
    may_refuse: bool,
    with_likelihood: bool,
) -> list[Outcome]:
    rankings = [
        Ranking(bank.regions[number], np.ones(len(bank.regions[number])), picks=picks)
        for number, *picks in picked
    ]
    queries = [replace(bank.queries[number], words=0) for number, *_ in picked]
    answers = (bank.examples[number].answers for number, *_ in picked)
    references = ["".join(each[:1]) if with_likelihood else "" for each in answers]
    return read(select(_Agent(rankings), queries), reader, references, may_refuse=may_refuse)


def read(
    selections: Sequence[Selection], reader: Reader, references: Sequence[str], *, may_refuse: bool
) -> list[Outcome]:
    """Nothing is withheld for low confidence. An empty reference is given no likelihood."""
    judge = _Judge(reader, references)
    answers = Answerer(_UNCALIBRATED, judge, min_confidence=0).read(selections)
    outcomes = []
    for answer, (case, (reading, likelihood)) in zip(answers, judge.judged, strict=True):
        refuses = may_refuse and reading.doubt > REFUSES_FROM
        text = "" if refuses else answer.answer or ""
        outcomes.append(Outcome(text, len(case.context.split()), likelihood))
    return outcomes


class _Agent(Selector):
    def __init__(self, rankings: list[Ranking]) -> None:
        self._rankings = rankings

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        return self._rankings

    def picks(self, ranking: Ranking) -> list[int]:
        return list(ranking.picks)


class _Judge(Reader):
    """Scores the references in the same pass as its readings, and keeps both."""

    def __init__(self, reader: Reader, references: Sequence[str]) -> None:
        self._reader, self._references = reader, references
        self.judged: list[tuple[Case, Judged]] = []

    def context(self, regions: Sequence[Region], question: str) -> str:
        return self._reader.context(regions, question)

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        return self.read_with_causes(questions, contexts, [()] * len(questions))

    def read_with_causes(
        self, questions: Sequence[str], contexts: Sequence[str], causes: Sequence[Sequence[Cause]]
    ) -> list[Reading]:
        cases = list(map(Case, questions, contexts, causes, self._references))
        self.judged = list(zip(cases, self._reader.judge(cases), strict=True))
        return [judged.reading for _, judged in self.judged]
