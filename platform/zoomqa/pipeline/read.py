"""The reading stage: from evidence to an answer."""

from collections.abc import Sequence

from zoomqa.core.answer import Alternative, Answer, Evidence, Reading
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.context import context_of
from zoomqa.documents.query import Query
from zoomqa.pipeline.confidence import DEFAULT_THRESHOLD, Calibration, signs_of
from zoomqa.pipeline.select import Selection
from zoomqa.readers import load_reader
from zoomqa.readers.base import Reader
from zoomqa.settings import DEFAULT
from zoomqa.settings.saved import DEFAULT_MODEL, SavedModel
from zoomqa.text.words import content_terms, is_japanese, stems


class Answerer:
    """The reading stage: a reader, and how far its answers are trusted."""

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
        reader = reader or model.reader
        self._reader, self._min_confidence = load_reader(reader, threads), min_confidence
        # A calibration holds for the reader that it was fitted to.
        self._calibration = Calibration.load(model.folder) if reader == model.reader else None
        if reader == DEFAULT and not self._calibration:
            self._calibration = Calibration.load(DEFAULT_MODEL)

    def require_readable(self, queries: Sequence[Query]) -> None:
        """Japanese always passes: where the reader lacks it, a sentence is quoted."""
        texts = {p.text: p.document_id for query in queries for p in query.passages}
        texts[" ".join(query.question for query in queries)] = "the question"
        for text, source in texts.items():
            if not is_japanese(text):
                self._reader.check_language(text, source)

    def read(self, selections: Sequence[Selection]) -> list[Answer]:
        quoted = [self._must_quote(selection) for selection in selections]
        pairs = [
            (selection, evidence)
            for selection, quote in zip(selections, quoted, strict=True)
            for evidence in ([] if quote else selection.candidates)
        ]
        readings = self._reader.read_with_causes(
            [s.question for s, _ in pairs],
            [context_of(evidence) for _, evidence in pairs],
            [s.causes for s, _ in pairs],
        )
        options = (self._option(*p, reading) for p, reading in zip(pairs, readings, strict=True))
        return [
            _answer(s, [self._quote(e) if quote else next(options) for e in s.candidates])
            for s, quote in zip(selections, quoted, strict=True)
        ]

    def _must_quote(self, selection: Selection) -> bool:
        texts = [selection.question, *map(context_of, selection.candidates[:1])]
        try:
            for text in filter(is_japanese, texts):
                self._reader.check_language(text, "")
        except ZoomQAError:
            return True
        return False

    def _quote(self, evidence: list[Evidence]) -> Alternative:
        best = max(evidence, key=lambda region: region.score)
        # A policy's scores are probabilities already, and BM25's are not.
        share = best.score / max(sum(region.score for region in evidence), 1)
        return _above(self._min_confidence or 0, context_of([best]), share, evidence)

    def _option(
        self, selection: Selection, evidence: list[Evidence], reading: Reading
    ) -> Alternative:
        confidence, least = reading.confidence, 0.0
        if self._calibration and reading.text:
            signs = signs_of(selection.question, context_of(evidence), reading, selection.support)
            if self._calibration.fits(signs):
                confidence, least = self._calibration.confidence(signs), DEFAULT_THRESHOLD
        if self._min_confidence is not None:
            least = self._min_confidence
        return _above(least, reading.text, confidence, evidence)


def _above(least: float, answer: str, confidence: float, evidence: list[Evidence]) -> Alternative:
    confidence = round(confidence, 4)
    return Alternative(answer if confidence >= least else "", confidence, evidence)


def _answer(selection: Selection, options: list[Alternative]) -> Answer:
    best, *others = options or [Alternative("", 0.0, [])]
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
