"""The reading stage: from evidence to an answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoomqa.core.answer import Alternative, Answer, Reading
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.context import context_of, join_regions
from zoomqa.pipeline.confidence import DEFAULT_THRESHOLD, Calibration, Signs, signs_of
from zoomqa.pipeline.grounding import UNGROUNDED_CONFIDENCE, is_grounded, span_of
from zoomqa.pipeline.select import Candidate, Selection
from zoomqa.readers import load_reader, locate_reader
from zoomqa.readers.base import Reader
from zoomqa.settings import DEFAULT
from zoomqa.settings.saved import DEFAULT_MODEL, SavedModel
from zoomqa.text.words import content_terms, stems


@dataclass(frozen=True)
class Draft:
    """What came of one candidate's evidence, before confidence is weighed."""

    reading: Reading
    candidate: Candidate
    signs: Signs  # Empty for a quotation.
    is_grounded: bool = True


class Answerer:
    """A reader, and how far its answers are trusted."""

    def __init__(
        self,
        model: SavedModel,
        reader: str | Reader | None = None,
        *,
        min_confidence: float | None = None,
        threads: int | None = None,
    ) -> None:
        if min_confidence is not None and not 0 <= min_confidence <= 1:
            raise ZoomQAError("min_confidence must be from 0 to 1")
        self.reader = load_reader(reader or model.reader, threads)
        self._calibration = _calibration(model, reader or model.reader)
        self._min_confidence = min_confidence

    def read(self, selections: Sequence[Selection]) -> list[Answer]:
        return [
            _answer(selection, [self._weigh(draft) for draft in drafts])
            for selection, drafts in zip(selections, self.drafts(selections), strict=True)
        ]

    def drafts(self, selections: Sequence[Selection]) -> list[list[Draft]]:
        """One for each candidate of each selection, from one call of the reader."""
        drafts: list[list[Draft]] = [[] for _ in selections]
        to_read = []
        for number, selection in enumerate(selections):
            if self._must_quote(selection):
                drafts[number] = [_quote(candidate) for candidate in selection.candidates]
            else:
                to_read += [(number, candidate) for candidate in selection.candidates]
        contexts = [context_of(candidate.regions) for _, candidate in to_read]
        readings = self.reader.read_with_causes(
            [selections[number].question for number, _ in to_read],
            contexts,
            [selections[number].causes for number, _ in to_read],
        )
        for (number, candidate), context, reading in zip(to_read, contexts, readings, strict=True):
            selection = selections[number]
            signs = signs_of(selection.question, context, reading, selection.support)
            grounded = is_grounded(reading.text, selection.question, context)
            drafts[number].append(Draft(reading, candidate, signs, grounded))
        return drafts

    def _must_quote(self, selection: Selection) -> bool:
        """In a language that the reader answers badly, the best sentence is the better answer."""
        if not selection.candidates:
            return False
        texts = (selection.question, context_of(selection.candidates[0].regions))
        return not all(map(self.reader.answers_in, texts))

    def _weigh(self, draft: Draft) -> Alternative:
        """Its answer is empty if it is below the threshold."""
        confidence, threshold = draft.reading.confidence, 0.0
        if self._calibration and draft.reading.text and self._calibration.fits(draft.signs):
            confidence, threshold = self._calibration.confidence(draft.signs), DEFAULT_THRESHOLD
        if self._min_confidence is not None:
            threshold = self._min_confidence
        if not draft.is_grounded:
            confidence = min(confidence, UNGROUNDED_CONFIDENCE)
        confidence, evidence = round(confidence, 4), draft.candidate.evidence
        if confidence < threshold:
            return Alternative("", confidence, evidence)
        answer = draft.reading.text
        return Alternative(answer, confidence, evidence, span_of(answer, draft.candidate))


def _calibration(model: SavedModel, reader: str | Reader) -> Calibration | None:
    """A calibration holds for the reader that it was fitted to."""
    if not isinstance(reader, str):
        return None
    is_own = locate_reader(reader) == locate_reader(model.reader)
    if is_own and (calibration := Calibration.load(model.folder)):
        return calibration
    return Calibration.load(DEFAULT_MODEL) if reader == DEFAULT else None


def _quote(candidate: Candidate) -> Draft:
    scores = [evidence.score for evidence in candidate.evidence]
    best = candidate.regions[scores.index(max(scores))]
    # A policy's scores are probabilities already, and BM25's are not.
    share = max(scores) / max(sum(scores), 1)
    return Draft(Reading(join_regions([best.plain]), share), candidate, {})


def _answer(selection: Selection, options: list[Alternative]) -> Answer:
    if not options:
        return Answer(selection.question, None, 0.0, [], selection.causes)
    best, *others = options
    alternatives: list[Alternative] = []
    for option in sorted(others, key=lambda option: -option.confidence):
        if option.answer and not any(_says_the_same(option, k) for k in [best, *alternatives]):
            alternatives.append(option)
    return Answer(
        question=selection.question,
        answer=best.answer or None,
        confidence=best.confidence,
        evidence=best.evidence,
        causes=selection.causes,
        alternatives=alternatives[: selection.top - 1],
        span=best.span,
    )


def _says_the_same(one: Alternative, other: Alternative) -> bool:
    """True of "the old king" and "King.": one adds words to the other, but no new answer."""
    first, second = (set(content_terms(o.answer) or stems(o.answer)) for o in (one, other))
    return first <= second or (bool(second) and second <= first)
