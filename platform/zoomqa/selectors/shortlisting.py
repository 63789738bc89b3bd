"""From the scores of a document's regions to a shortlist, by two closer looks at its best parts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from zoomqa.documents.showing.excerpts import line_of
from zoomqa.documents.splitting.regions import Region
from zoomqa.selectors.features import Observation, reciprocal_rank
from zoomqa.selectors.lexical import distinct, idf
from zoomqa.selectors.passages import passage_around, words_in
from zoomqa.selectors.relevance import Relevance
from zoomqa.selectors.shortlist import (
    LOG_SCALE,
    OWN_FEATURES,
    POOLED,
    REGION_FEATURES,
    SIZE,
    Shortlist,
    Unit,
)
from zoomqa.text.words import content_terms

_ENCODED = 32  # Candidates for the retrieval encoder. The cross-encoder reads the best `SIZE`.
_MOST_TRIED = 300  # Regions. A document may say one thing over and over.
_TINY = 1e-5
# The retrieval encoder's cosines lie near 0.8, and a few hundredths set passages apart.
_USUAL_COSINE, _COSINE_GAIN, _COSINE_SHARPNESS = 0.8, 8, 60
_LOGIT_SCALE = 12
_CROSS_SHARPNESS = 0.5


@dataclass(frozen=True)
class WordingScores:
    """The probability of each region, for one wording of a question or for a part of it."""

    question: str
    scores: np.ndarray


@dataclass(frozen=True)
class QuestionScores:
    observation: Observation  # For `unnamed`.
    unnamed: WordingScores  # The question without the words that name its document.
    as_asked: WordingScores
    parts: Sequence[WordingScores]


def shortlist_of(question: QuestionScores, unit: Unit, relevance: Relevance) -> Shortlist:
    regions, wordings = question.observation.regions, [question.unnamed, *question.parts]
    every = np.stack([each.scores for each in [*wordings, question.as_asked]])
    by_text = _candidates(regions, every.sum(axis=0), unit)
    texts, candidates = list(by_text), list(by_text.values())
    # From here on the shapes are (wordings, candidates), with the whole question first.
    scores = np.log(np.stack([every[:, own].sum(axis=1) for own in candidates], axis=1) + _TINY)
    vectors = relevance.passage_vectors(texts)
    cosines = relevance.question_vectors([each.question for each in wordings]) @ vectors.T
    either = np.vstack([np.logaddexp(scores[0], scores[-1]), scores[1:-1]])
    fused = log_softmax(either + _COSINE_SHARPNESS * cosines, axis=1).max(axis=0)
    kept = np.argsort(-fused, kind="stable")[:SIZE]
    texts, candidates = [texts[n] for n in kept], [candidates[n] for n in kept]
    scores, cosines, vectors = scores[:, kept], cosines[:, kept], vectors[kept]
    logits = np.stack([relevance.logits(each.question, texts) for each in wordings])

    pairs = _pair_features(regions, candidates, vectors)
    words = np.array([words_in(regions, own) for own in candidates], np.float32)
    bodies = [" ".join(line_of(regions[n]) for n in own) for own in candidates]
    terms, in_bodies = (_terms(question.unnamed.question, each) for each in (texts, bodies))
    columns = {
        **_relevance_features(scores, cosines, logits, pairs),
        **_region_features(question, candidates),
        "terms": in_bodies.sum(axis=1),
        "terms_with_headings": terms.sum(axis=1),
        "log_words": np.log1p(words) / LOG_SCALE,
        "has_parts": np.full(len(kept), bool(question.parts)),
    }
    own = np.stack([columns[name] for name in OWN_FEATURES], axis=1, dtype=np.float32)
    parts = softmax(_of_parts(scores[:-1] / 2 + _CROSS_SHARPNESS * logits), axis=1).T
    return Shortlist(candidates, words, own.clip(-1, 1), pairs, terms, parts.astype(np.float32))


def _candidates(regions: Sequence[Region], scores: np.ndarray, unit: Unit) -> dict[str, range]:
    """The best regions' candidates, by their text. Of equal texts only the best place counts."""
    by_text: dict[str, range] = {}
    for number in np.argsort(-scores, kind="stable")[:_MOST_TRIED].tolist():
        if len(by_text) == _ENCODED:
            break
        if not any(number in own for own in by_text.values()):
            is_whole = unit == "passages"
            own = passage_around(regions, number) if is_whole else range(number, number + 1)
            by_text.setdefault(_text([regions[n] for n in own]), own)
    return by_text


def _text(regions: Sequence[Region]) -> str:
    block = regions[0].block
    labels = (f"{label.rstrip(':')}:" for label in (*block.headings[-2:], block.lead) if label)
    return " ".join([*labels, *map(line_of, regions)])


def _relevance_features(
    scores: np.ndarray, cosines: np.ndarray, logits: np.ndarray, pairs: np.ndarray
) -> dict[str, np.ndarray]:
    logs = 1 + scores / LOG_SCALE
    cosine_gaps = _COSINE_GAIN * (cosines - cosines.max(axis=1, keepdims=True))
    cross_gaps = (logits - logits.max(axis=1, keepdims=True)) / _LOGIT_SCALE
    follows, precedes, in_section = pairs.astype(bool).transpose(2, 0, 1)[:3]
    return {
        "log_score": logs[0],
        "log_score_as_asked": logs[-1],
        "log_score_of_part": _of_parts(logs[:-1]).max(axis=0),
        "score_rank": reciprocal_rank(logs[0]),
        "retrieval": _COSINE_GAIN * (cosines[0] - _USUAL_COSINE),
        "retrieval_gap": cosine_gaps[0],
        "retrieval_rank": reciprocal_rank(cosines[0]),
        "retrieval_gap_of_part": _of_parts(cosine_gaps).max(axis=0),
        "cross": logits[0] / _LOGIT_SCALE,
        "cross_gap": cross_gaps[0],
        "cross_rank": reciprocal_rank(logits[0]),
        "cross_gap_of_part": _of_parts(cross_gaps).max(axis=0),
        "best_cross": np.full(len(pairs), logits[0].max() / _LOGIT_SCALE),
        "cross_gap_before": np.where(follows, cross_gaps[0], -1).max(axis=1),
        "cross_gap_after": np.where(precedes, cross_gaps[0], -1).max(axis=1),
        "cross_gap_in_section": np.where(in_section, cross_gaps[0], -1).max(axis=1),
        "log_score_in_section": np.where(in_section, logs[0], -1).max(axis=1),
    }


def _region_features(
    question: QuestionScores, candidates: Sequence[range]
) -> dict[str, np.ndarray]:
    columns, scores = question.observation.columns, question.unnamed.scores
    best = [own[int(scores[own].argmax())] for own in candidates]
    return {
        **{name: columns[name][best] for name in REGION_FEATURES},
        **{
            f"most_{name}": np.array([columns[name][own].max() for own in candidates])
            for name in POOLED
        },
        "log_best_region": 1 + np.log(scores[best] + _TINY) / LOG_SCALE,
        "log_regions": np.log([len(own) for own in candidates]) / 2,
    }


def _pair_features(
    regions: Sequence[Region], candidates: Sequence[range], vectors: np.ndarray
) -> np.ndarray:
    starts, stops = np.array([(own.start, own.stop) for own in candidates]).T
    firsts = [regions[start] for start in starts]
    follows = np.equal.outer(starts, stops)
    in_section = _equal([(r.document_id, r.block.headings) for r in firsts])
    in_list = in_section & _equal([(r.block.kind, r.block.lead, r.block.columns) for r in firsts])
    repeats = ((vectors @ vectors.T - _USUAL_COSINE) / (1 - _USUAL_COSINE)).clip(0, 1)
    pairs = np.stack([follows, follows.T, in_section, in_list, repeats], axis=-1, dtype=np.float32)
    pairs[np.diag_indices(len(pairs))] = 0
    return pairs


def _terms(question: str, texts: Sequence[str]) -> np.ndarray:
    """Each row adds up to the share of the question that its text holds."""
    asked, held = distinct(content_terms(question)), [set(content_terms(text)) for text in texts]
    present = np.array([[term in own for own in held] for term in asked], bool)
    present = present.reshape(len(asked), len(texts))
    weights = idf(present)
    return present.T * weights / max(weights.sum(), _TINY)


def _of_parts(rows: np.ndarray) -> np.ndarray:
    """A question with no parts is its own one part."""
    return rows[1:] if len(rows) > 1 else rows


def _equal(keys: Sequence[object]) -> np.ndarray:
    return np.array([[one == other for other in keys] for one in keys])
