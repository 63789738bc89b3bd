"""The reading stage: from evidence to an answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoomqa.core.answer import Alternative, Answer, Evidence, Reading
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.context import context_of
from zoomqa.documents.query import Query
from zoomqa.pipeline.confidence import DEFAULT_THRESHOLD, Calibration, Signs, signs_of
from zoomqa.pipeline.select import Selection
from zoomqa.readers import load_reader, locate_reader
from zoomqa.readers.base import Reader
from zoomqa.settings import DEFAULT
from zoomqa.settings.saved import DEFAULT_MODEL, SavedModel
from zoomqa.text.words import content_terms, is_japanese, stems


@dataclass(frozen=True)
class Draft:
    """What came of one candidate's evidence, before confidence is weighed."""

    reading: Reading
    evidence: list[Evidence]
    signs: Signs  # Empty for a quotation.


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

    def require_readable(self, queries: Sequence[Query]) -> None:
        """Japanese always passes: where the reader lacks it, a sentence is quoted."""
        texts = {p.text: p.document_id for query in queries for p in query.passages}
        texts[" ".join(query.question for query in queries)] = "the question"
        for text, source in texts.items():
            if not is_japanese(text):
                self.reader.check_language(text, source)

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
                drafts[number] = [_quote(evidence) for evidence in selection.candidates]
            else:
                to_read += [(number, evidence) for evidence in selection.candidates]
        contexts = [context_of(evidence) for _, evidence in to_read]
        readings = self.reader.read_with_causes(
            [selections[number].question for number, _ in to_read],
            contexts,
            [selections[number].causes for number, _ in to_read],
        )
        for (number, evidence), context, reading in zip(to_read, contexts, readings, strict=True):
            selection = selections[number]
            signs = signs_of(selection.question, context, reading, selection.support)
            drafts[number].append(Draft(reading, evidence, signs))
        return drafts

    def _must_quote(self, selection: Selection) -> bool:
        if not selection.candidates:
            return False
        try:
            for text in (selection.question, context_of(selection.candidates[0])):
                if is_japanese(text):
                    self.reader.check_language(text, "")
        except ZoomQAError:
            return True
        return False

    def _weigh(self, draft: Draft) -> Alternative:
        """Its answer is empty if it is below the threshold."""
        confidence, threshold = draft.reading.confidence, 0.0
        if self._calibration and draft.reading.text and self._calibration.fits(draft.signs):
            confidence, threshold = self._calibration.confidence(draft.signs), DEFAULT_THRESHOLD
        if self._min_confidence is not None:
            threshold = self._min_confidence
        confidence = round(confidence, 4)
        answer = draft.reading.text if confidence >= threshold else ""
        return Alternative(answer, confidence, draft.evidence)


def _calibration(model: SavedModel, reader: str | Reader) -> Calibration | None:
    """A calibration holds for the reader that it was fitted to."""
    if not isinstance(reader, str):
        return None
    is_own = locate_reader(reader) == locate_reader(model.reader)
    if is_own and (calibration := Calibration.load(model.folder)):
        return calibration
    return Calibration.load(DEFAULT_MODEL) if reader == DEFAULT else None


def _quote(evidence: list[Evidence]) -> Draft:
    best = max(evidence, key=lambda region: region.score)
    # A policy's scores are probabilities already, and BM25's are not.
    share = best.score / max(sum(region.score for region in evidence), 1)
    return Draft(Reading(context_of([best]), share), evidence, {})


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
    )


def _says_the_same(one: Alternative, other: Alternative) -> bool:
    """True of "the old king" and "King.": one adds words to the other, but no new answer."""
    first, second = (set(content_terms(o.answer) or stems(o.answer)) for o in (one, other))
    return first <= second or (bool(second) and second <= first)
