"""The reading stage: from evidence to an answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoomqa.core.answer import Alternative, Answer, Reading
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.context import context_of, join_regions
from zoomqa.documents.regions import Region
from zoomqa.pipeline.causes import shown
from zoomqa.pipeline.confidence import Calibration, Signs, signs_of
from zoomqa.pipeline.grounding import UNGROUNDED_CONFIDENCE, is_about_another, is_grounded, span_of
from zoomqa.pipeline.quoting import UNSURE, best_sentence, quoted_if_unsure
from zoomqa.pipeline.select import Candidate, Selection
from zoomqa.pipeline.support import marked
from zoomqa.readers import LARGE, is_large, load_reader, locate_reader
from zoomqa.readers.base import Reader
from zoomqa.settings import DEFAULT
from zoomqa.settings.saved import DEFAULT_MODEL, SHIPPED, SavedModel
from zoomqa.text.questions import is_yes_or_no
from zoomqa.text.words import content_terms, stems

_LOST = 0.5  # A reader's own confidence.
_SURE_PICK = 0.9
_NOISE = 0.1  # In its doubt.


@dataclass(frozen=True)
class Draft:
    """What came of one candidate's evidence, before confidence is weighed."""

    reading: Reading
    candidate: Candidate
    signs: Signs  # Empty in a language that was not read.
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
            _answer(selection, drafts, [self._weigh(draft, selection.question) for draft in drafts])
            for selection, drafts in zip(selections, self.drafts(selections), strict=True)
        ]

    def drafts(self, selections: Sequence[Selection]) -> list[list[Draft]]:
        """One for each candidate of each selection."""
        drafts: list[list[Draft]] = [[] for _ in selections]
        numbers, jobs = [], []
        for number, selection in enumerate(selections):
            if self._must_quote(selection):
                drafts[number] = [Draft(best_sentence(c), c, {}) for c in selection.candidates]
            else:
                numbers += [number] * len(selection.candidates)
                jobs += [(selection, candidate) for candidate in selection.candidates]
        for number, job, reading in zip(numbers, jobs, self._readings(jobs), strict=True):
            drafts[number].append(_draft(*job, reading))
        return drafts

    def _readings(self, jobs: Sequence[tuple[Selection, Candidate]]) -> list[Reading]:
        """If the policy was sure of one region and the reader is lost, it reads that one alone."""
        readings = self._read([(selection, candidate.regions) for selection, candidate in jobs])
        again = [
            number
            for number, ((_, candidate), reading) in enumerate(zip(jobs, readings, strict=True))
            if _is_lost(reading) and _rests_on_one_region(candidate)
        ]
        if again:
            alone = self._read([(jobs[number][0], [jobs[number][1].best]) for number in again])
            for number, reading in zip(again, alone, strict=True):
                if (
                    reading.confidence >= UNSURE
                    and reading.doubt <= readings[number].doubt + _NOISE
                ):
                    readings[number] = reading
        return readings

    def _read(self, jobs: Sequence[tuple[Selection, list[Region]]]) -> list[Reading]:
        return self.reader.read_with_causes(
            [selection.question for selection, _ in jobs],
            [context_of(regions, selection.question) for selection, regions in jobs],
            [selection.causes for selection, _ in jobs],
        )

    def _must_quote(self, selection: Selection) -> bool:
        """In a language that the reader answers badly, the best sentence is the better answer."""
        if not selection.candidates:
            return False
        evidence = join_regions(region.plain for region in selection.candidates[0].regions)
        texts = (selection.question, evidence)
        return not all(map(self.reader.answers_in, texts))

    def _weigh(self, draft: Draft, question: str) -> Alternative:
        """Its answer is empty if it is below the threshold."""
        reading, calibration = draft.reading, self._calibration
        confidence, threshold = reading.confidence * (1 - reading.doubt), 0.0
        if calibration and reading.text and calibration.fits(draft.signs):
            confidence, threshold = calibration.confidence(draft.signs), calibration.threshold
        if self._min_confidence is not None:
            threshold = self._min_confidence
        if not draft.is_grounded:
            confidence = min(confidence, UNGROUNDED_CONFIDENCE)
        confidence, candidate, answer = round(confidence, 4), draft.candidate, reading.text
        if confidence < threshold or not answer:
            return Alternative("", confidence, candidate.evidence)
        span = None if is_yes_or_no(answer) else span_of(answer, candidate)
        return Alternative(answer, confidence, marked(candidate, question, answer, span), span)


def _is_lost(reading: Reading) -> bool:
    would_refuse = reading.doubt > 1 - reading.doubt
    return reading.confidence < (UNSURE if would_refuse else _LOST)


def _rests_on_one_region(candidate: Candidate) -> bool:
    scores = [evidence.score for evidence in candidate.evidence]
    return len(scores) > 1 and max(scores) >= _SURE_PICK * max(sum(scores), 1)


def _draft(selection: Selection, candidate: Candidate, reading: Reading) -> Draft:
    question = selection.question
    context = context_of(candidate.regions, question)
    reading = quoted_if_unsure(reading, question, candidate)
    signs = signs_of(question, context, reading, selection.support)
    grounded = is_grounded(reading.text, question, context)
    return Draft(reading, candidate, signs, grounded and not is_about_another(question, context))


def _calibration(model: SavedModel, reader: str | Reader) -> Calibration | None:
    """A calibration holds for the reader that it was fitted to."""
    if not isinstance(reader, str):
        return None
    is_own = locate_reader(reader) == locate_reader(model.reader)
    if is_own and (calibration := Calibration.load(model.folder)):
        return calibration
    if is_large(reader):
        return Calibration.load(SHIPPED / LARGE)
    return Calibration.load(DEFAULT_MODEL) if reader == DEFAULT else None


def _answer(selection: Selection, drafts: list[Draft], options: list[Alternative]) -> Answer:
    if not options:
        causes, chain = shown(selection.question, selection.reasons, "", [])
        return Answer(selection.question, None, 0.0, [], causes, chain=chain)
    best, *others = options
    causes, chain = shown(selection.question, selection.reasons, best.answer, best.evidence)
    alternatives: list[Alternative] = []
    for option in sorted(others, key=lambda option: -option.confidence):
        if option.answer and not any(_says_the_same(option, k) for k in [best, *alternatives]):
            alternatives.append(option)
    return Answer(
        question=selection.question,
        answer=best.answer or None,
        confidence=best.confidence,
        evidence=best.evidence,
        causes=causes,
        chain=chain,
        alternatives=alternatives[: selection.top - 1],
        span=best.span,
        withheld=None if best.answer else drafts[0].reading.text or None,
    )


def _says_the_same(one: Alternative, other: Alternative) -> bool:
    """True of "the old king" and "King.": one adds words to the other, but no new answer."""
    first, second = (set(content_terms(o.answer) or stems(o.answer)) for o in (one, other))
    return first <= second or (bool(second) and second <= first)
