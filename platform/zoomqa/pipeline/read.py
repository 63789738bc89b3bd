"""The reading stage: from evidence to an answer."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from zoomqa.core.answer import Alternative, Answer, AnswerSpan, Reading
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.showing.context import join_regions, searchable
from zoomqa.documents.showing.excerpts import labels_of
from zoomqa.documents.splitting.regions import Region
from zoomqa.pipeline.causes import shown
from zoomqa.pipeline.confidence import Features, Scorer, load_calibration, scorer_for
from zoomqa.pipeline.definitions import with_definition
from zoomqa.pipeline.disagreement import conflicting_region, differ, named_instead, outcome
from zoomqa.pipeline.features import OF_THE_ANSWER, needs_policy, reader_features, text_features
from zoomqa.pipeline.select import Candidate, Selection
from zoomqa.pipeline.support import marked, support_of
from zoomqa.pipeline.versions.cues import without_version_date
from zoomqa.readers import load_reader_of, locate_reader
from zoomqa.readers.base import Reader
from zoomqa.settings.saved import DEFAULT_MODEL, SHIPPED, SavedModel
from zoomqa.text.words import content_terms, stems

logger = logging.getLogger(__name__)

REFUSES_FROM = 0.5  # The doubt of a reader that has no calibration.


@dataclass(frozen=True)
class Draft:
    """What came of one candidate's evidence, before confidence is weighed."""

    reading: Reading
    candidate: Candidate
    support: list[Region]
    span: AnswerSpan | None
    features: Features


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
        self.reader = load_reader_of(model, reader, threads)
        self._scorers = _own_scorers(model, reader) + _shipped_scorers(model, self.reader)
        self._min_confidence = min_confidence
        if not (self._scorers or min_confidence is not None or isinstance(reader, Reader)):
            logger.warning(
                "this reader has no calibration, so it refuses only what it says is not there; "
                "fit one with `zoomqa train confidence`"
            )

    def read(self, selections: Sequence[Selection]) -> list[Answer]:
        return [
            self._answer(selection, drafts)
            for selection, drafts in zip(selections, self.drafts(selections), strict=True)
        ]

    def weighed(self, answer: Answer) -> Answer:
        """For one that a plan has made, which the user's least confidence holds for too."""
        if answer.answer is None or answer.confidence >= (self._min_confidence or 0):
            return answer
        evidence = [replace(each, supports=False) for each in answer.evidence]
        return replace(
            answer, answer=None, withheld=answer.answer, evidence=evidence, explanation=None
        )

    def drafts(self, selections: Sequence[Selection]) -> list[list[Draft]]:
        """One for each candidate of each selection."""
        quoted = [self._must_quote(selection) for selection in selections]
        read = [s for s, is_quoted in zip(selections, quoted, strict=True) if not is_quoted]
        drafts = iter(self._read([(s, candidate) for s in read for candidate in s.candidates]))
        return [
            [_quotation(selection, candidate) for candidate in selection.candidates]
            if is_quoted
            else list(islice(drafts, len(selection.candidates)))
            for selection, is_quoted in zip(selections, quoted, strict=True)
        ]

    def _read(self, jobs: Sequence[tuple[Selection, Candidate]]) -> list[Draft]:
        contexts = [self.reader.context(c.regions, selection.question) for selection, c in jobs]
        readings = self.reader.read_with_causes(
            [without_version_date(c.regions, selection.question) for selection, c in jobs],
            contexts,
            [selection.causes for selection, _ in jobs],
        )
        return [
            _draft(*job, context, reading, self.reader)
            for job, context, reading in zip(jobs, contexts, readings, strict=True)
        ]

    def _must_quote(self, selection: Selection) -> bool:
        """In a language that the reader answers badly, the best sentence is the better answer."""
        if not selection.candidates:
            return False
        evidence = join_regions(region.plain for region in selection.candidates[0].regions)
        texts = (selection.question, evidence)
        return not all(map(self.reader.answers_in, texts))

    def _answer(self, selection: Selection, drafts: Sequence[Draft]) -> Answer:
        if not drafts:
            return Answer(selection.question, None, 0.0, [])
        first, *others = drafts
        editions = (region.edition for region in first.candidate.regions)
        set_aside = list(dict.fromkeys(name for each in editions for name in each.set_aside))
        named = self._of_named_document(selection, first)
        best, sides = (named, []) if named else self._compared(selection, first)
        if not best.answer:
            withheld = first.reading.text or None
            return Answer(
                selection.question,
                None,
                best.confidence,
                best.evidence,
                withheld=withheld,
                set_aside=set_aside,
            )
        rivals = [self._weigh(d) for d in others if not _is_another_row(d, first, selection)]
        alternatives: list[Alternative] = []
        for option in sorted(rivals, key=lambda option: -option.confidence):
            if option.answer and not any(
                _says_the_same(option, k) for k in [*(sides or [best]), *alternatives]
            ):
                alternatives.append(option)
        best = with_definition(best, selection.definitions)
        causes, chain = shown(selection.question, selection.reasons, best.answer, best.evidence)
        return Answer(
            question=selection.question,
            answer=best.answer,
            confidence=best.confidence,
            evidence=best.evidence,
            causes=causes,
            chain=chain,
            alternatives=alternatives[: selection.top - 1],
            span=best.span,
            disagreement=sides,
            set_aside=set_aside,
        )

    def _of_named_document(self, selection: Selection, draft: Draft) -> Alternative | None:
        """A reader that sees Bolt's rule beside Acme's may give it for Acme's, so it reads again.

        None if that finds no answer, as the name may be a topic: "Zoom" is, in "May I use Zoom?".
        """
        if not draft.reading.text or self._must_quote(selection):
            return None
        candidate = draft.candidate
        if not (named := named_instead(selection.question, draft.support[0], candidate.regions)):
            return None
        (again,) = self._read([(selection, candidate.of_document(named))])
        own = self._weigh(again)
        return replace(own, evidence=marked(candidate, again.support)) if own.answer else None

    def _compared(
        self, selection: Selection, draft: Draft
    ) -> tuple[Alternative, list[Alternative]]:
        """The answer; and both sides, if another document says otherwise and neither prevails.

        Only where the evidence has such a passage is the reader called again.
        """
        best, question, candidate = self._weigh(draft), selection.question, draft.candidate
        if not draft.reading.text:
            return best, []
        support = draft.support[0]
        rival = conflicting_region(question, draft.reading.text, support, candidate.regions)
        if rival is None or self._must_quote(selection):
            return best, []
        # A reader that saw both may have given both, or have been unsure for that reason.
        is_clear = best.answer and all(r.document_id != rival.document_id for r in draft.support)
        apart = [
            candidate.of_document(r.document_id)
            for r in ([rival] if is_clear else [support, rival])
        ]
        drafts = [draft] * bool(is_clear) + self._read([(selection, each) for each in apart])
        own, other = sides = list(map(self._weigh, drafts))
        if not other.answer:
            return best, []
        if not own.answer or outcome(question, support, rival) == "gives way":
            return replace(other, evidence=marked(candidate, drafts[1].support)), []
        if not differ(own.answer, other.answer):
            return best, []
        sources = _sources(support, rival)
        both = "; ".join(
            f"{s.answer.rstrip('.')} ({n})" for s, n in zip(sides, sources, strict=True)
        )
        evidence = marked(candidate, [region for each in drafts for region in each.support])
        cited = [replace(s, evidence=[e for e in s.evidence if e.supports]) for s in sides]
        confidence = min(own.confidence, other.confidence)
        return Alternative(f"The documents disagree: {both}", confidence, evidence), cited

    def _weigh(self, draft: Draft) -> Alternative:
        """Its answer is empty if it is refused."""
        reading = draft.reading
        confidence = reading.confidence * (1 - reading.doubt)
        is_refused = reading.doubt > REFUSES_FROM
        if reading.text and (scorer := scorer_for(draft.features, self._scorers)):
            confidence = scorer.confidence(draft.features)
            is_refused = confidence < scorer.threshold
        confidence = round(confidence, 4)
        if self._min_confidence is not None:
            is_refused = confidence < self._min_confidence
        if is_refused or not reading.text:
            return Alternative("", confidence, draft.candidate.evidence)
        evidence = marked(draft.candidate, draft.support)
        return Alternative(reading.text, confidence, evidence, draft.span)


def _draft(
    selection: Selection, candidate: Candidate, context: str, reading: Reading, by: Reader | None
) -> Draft:
    """A quotation is `by` no reader."""
    question, answer = selection.question, reading.text
    support, span = support_of(candidate, question, answer)
    near = " ".join(map(searchable, support))
    # A year or a version that is asked about may stand only in the name of the one that was chosen.
    if support and support[0].edition.set_aside:
        label = labels_of(support)[support[0].document_id]
        context, near = f"{context} {label}", f"{near} {label}"
    features = {**text_features(question, answer, context, near), **selection.support}
    if by:
        features |= reader_features(reading, by.verify(question, answer, near) if answer else None)
    return Draft(reading, candidate, support, span, features)


def _sources(*regions: Region) -> list[str]:
    """Their titles, or their ids if those don't tell them apart."""
    titles = [region.edition.title for region in regions]
    return titles if len(set(titles) - {""}) == len(titles) else [r.document_id for r in regions]


def _quotation(selection: Selection, candidate: Candidate) -> Draft:
    scores = [evidence.score for evidence in candidate.evidence]
    # A policy's scores are probabilities already, and BM25's are not.
    reading = Reading(candidate.best.plain, max(scores) / max(sum(scores), 1))
    context = join_regions(map(searchable, candidate.regions))
    draft = _draft(selection, candidate, context, reading, None)
    # A quotation is always in the evidence, which says nothing of whether it answers.
    return replace(
        draft, features={n: v for n, v in draft.features.items() if n not in OF_THE_ANSWER}
    )


def _own_scorers(model: SavedModel, reader: str | Reader | None) -> list[Scorer]:
    """A calibration holds for the reader that it was fitted to."""
    if isinstance(reader, Reader):
        return []
    name = model.reader_named(reader) if reader else model.reader
    scorers = load_calibration(model.folder)
    if scorers and locate_reader(name) == locate_reader(model.reader):
        return scorers
    return load_calibration(Path(name)) if name == model.fast_reader else []


def _shipped_scorers(model: SavedModel, reader: Reader) -> list[Scorer]:
    scorers = (each for name in reader.calibrations for each in load_calibration(SHIPPED / name))
    return [each for each in scorers if model.folder == DEFAULT_MODEL or not needs_policy(each)]


def _is_another_row(draft: Draft, best: Draft, selection: Selection) -> bool:
    """A row is about something else if it lacks words that the question shares with the best."""
    if not all(region.block.cells for region in [*draft.support, *best.support]):
        return False
    own, best_row = ({t for r in d.support for t in stems(searchable(r))} for d in (draft, best))
    return bool(best_row.intersection(content_terms(selection.question)) - own)


def _says_the_same(one: Alternative, other: Alternative) -> bool:
    """True of "the old king" and "King.": one adds words to the other, but no new answer."""
    first, second = (set(content_terms(o.answer) or stems(o.answer)) for o in (one, other))
    return first <= second or (bool(second) and second <= first)
