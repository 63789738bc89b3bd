"""What comes of an agent's picks: they go through the stages that answer a user's question."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from zoomqa.core.answer import Cause, Reading
from zoomqa.documents.query import Query
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.select import select
from zoomqa.readers.base import Case, Judged, Reader
from zoomqa.selectors.base import Ranking, Selector
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa_envs.questions import QuestionBank

_REFUSES_FROM = 0.5  # The reader's doubt.
_UNCALIBRATED = SavedModel(Path(), SelectorSettings())

Picked = tuple[int, ...]  # A question's number, and then its regions'.


class Outcome(NamedTuple):
    answer: str = ""
    words: int = 0
    likelihood: float = 0


def outcomes_of(
    picked: Sequence[Picked],
    bank: QuestionBank,
    reader: Reader,
    *,
    may_refuse: bool,
    with_likelihood: bool,
) -> list[Outcome]:
    # Scores only say which pick to quote. Not the agent's own, so that any order of picks is alike.
    rankings = [
        Ranking(bank.regions[number], 2 + bank.column(number, "match_gap"), picks=picks)
        for number, *picks in picked
    ]
    selections = select(_Agent(rankings), [bank.queries[number] for number, *_ in picked])
    examples = [bank.examples[number] for number, *_ in picked]
    judge = _Judge(reader, ["".join(e.answers[:1]) if with_likelihood else "" for e in examples])
    answers = Answerer(_UNCALIBRATED, judge).read(selections)
    outcomes = []
    for answer, (case, (reading, likelihood)) in zip(answers, judge.first, strict=True):
        refuses = may_refuse and reading.doubt > _REFUSES_FROM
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
    """Scores the references in the same pass as its `first` readings, and keeps those."""

    def __init__(self, reader: Reader, references: Sequence[str]) -> None:
        self._reader, self._references = reader, references
        self.first: list[tuple[Case, Judged]] = []

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        return self._reader.read(questions, contexts)

    def read_with_causes(
        self, questions: Sequence[str], contexts: Sequence[str], causes: Sequence[Sequence[Cause]]
    ) -> list[Reading]:
        if self.first:
            return self._reader.read_with_causes(questions, contexts, causes)
        cases = list(map(Case, questions, contexts, causes, self._references))
        self.first = list(zip(cases, self._reader.judge(cases), strict=True))
        return [judged.reading for _, judged in self.first]
