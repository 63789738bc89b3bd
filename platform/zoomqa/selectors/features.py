"""What the policy observes: a row of named numbers for each region.

A saved policy names the features that it uses. So a name keeps its meaning, and new ones may come.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.query import Query
from zoomqa.documents.splitting.regions import Region
from zoomqa.selectors.cues import QUESTION_CUES, REGION_CUES
from zoomqa.selectors.lexical import RegionTable, bigrams, bm25, distinct, idf
from zoomqa.selectors.semantic import QuestionTokens, Similarity
from zoomqa.selectors.structural import STRUCTURE_FEATURES, Columns
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.text.words import content_terms

_WORD_FEATURES = (
    "bm25",
    "coverage",
    "coverage_behind",
    "coverage_ahead",
    "coverage_around",
    "bigrams",
    "novelty",
)
_MEANING_FEATURES = (
    "cosine", "match", "match_gap", "match_rank", "match_behind", "match_ahead", "match_around",
    "match_around_gap", "main_clause_match", "last_clause_match", "close_matches", "match_place",
    "cosine_gap", "cosine_rank",
)  # fmt: skip
_CAUSE_FEATURES = ("cause_coverage", "cause_words")
_FORM_FEATURES = ("position", "length", "paragraph_start", "continuity")


def all_features() -> tuple[str, ...]:
    """Those that a policy trained now observes."""
    questions = (f"question_{name}" for name in QUESTION_CUES)
    forms = (*_FORM_FEATURES, *REGION_CUES)
    matches = (*_WORD_FEATURES, *_MEANING_FEATURES, *_CAUSE_FEATURES)
    return (*matches, *forms, *questions, *STRUCTURE_FEATURES)


def features_of(model: SavedModel) -> tuple[str, ...]:
    if unknown := set(model.features) - set(all_features()):
        raise ZoomQAError(
            f'{model.folder}: the policy observes "{min(unknown)}", which this ZoomQA lacks; '
            "upgrade ZoomQA"
        )
    return model.features


@dataclass(frozen=True)
class Observation:
    regions: list[Region]
    columns: Columns  # Each has a value for each region.

    def features(self, names: Sequence[str]) -> np.ndarray:
        """Shape: (regions, features), each from -1 to 1."""
        columns = [self.columns[name] for name in names]
        return np.stack(columns, axis=1, dtype=np.float32).clip(-1, 1)


def wording_features(query: Query, table: RegionTable, settings: SelectorSettings) -> Columns:
    """All that need no encoder."""
    return {
        **_word_features(query.question, table),
        **cause_features(query, table, settings),
        **_joined([split.form for split in table.splits]),
        **_structure_features(query.question, table),
        **_question_features(query.question, len(table.regions)),
    }


def _word_features(question: str, table: RegionTable) -> Columns:
    counts = table.counts(distinct(content_terms(question)))
    present = counts > 0
    weights = _shares(idf(present))
    shared_bigrams = table.counts(distinct(bigrams(question))) > 0
    scores = bm25(counts, table.lengths)
    return {
        "bm25": scores / max(scores.max(), 1e-6),
        **_with_neighbours("coverage", weights, present),
        "bigrams": _shares(idf(shared_bigrams)) @ shared_bigrams,
        # A region that only repeats the question can't hold the answer.
        "novelty": np.log1p(table.lengths - counts.sum(axis=0)) / 4,
    }


def _structure_features(question: str, table: RegionTable) -> Columns:
    terms = distinct(content_terms(question))
    present = table.counts(terms) > 0
    weights = _shares(idf(present))
    ends = np.cumsum([len(split.regions) for split in table.splits])
    pairs = zip(table.splits, np.split(present, ends[:-1], axis=1), strict=True)
    return _joined([split.layout.features(question, terms, weights, own) for split, own in pairs])


def meaning_features(
    asked: QuestionTokens, similarity: Similarity, continuity: np.ndarray
) -> Columns:
    best, cosine, in_last_clause = similarity.best.T, similarity.cosine, asked.in_last_clause
    weights = _shares(idf(best > 0.6))
    columns = _with_neighbours("match", weights, best)
    match, around = columns["match"], columns["match_around"]
    return {
        **columns,
        "cosine": cosine,
        "cosine_gap": 2 * (cosine - cosine.max()),
        "cosine_rank": reciprocal_rank(cosine),
        "match_gap": 2 * (match - match.max()),
        "match_rank": reciprocal_rank(match),
        "match_around_gap": 2 * (around - around.max()),
        "main_clause_match": _shares(weights * ~in_last_clause) @ best,
        "last_clause_match": _shares(weights * in_last_clause) @ best,
        "close_matches": weights @ (best > 0.55),
        "match_place": similarity.place,
        "continuity": continuity,
    }


def cause_features(query: Query, table: RegionTable, settings: SelectorSettings) -> Columns:
    """Words of the retrieved causes. Those in the question say nothing of where the answer is."""
    causes = query.causes if settings.causal_features else ()
    asked = set(content_terms(query.question))
    terms = sorted({term for cause in causes for term in content_terms(cause.cause)} - asked)
    counts = table.counts(terms)
    present, coverage = counts > 0, np.zeros(len(table.regions))
    for cause in causes:
        weights = _shares(idf(present) * np.isin(terms, content_terms(cause.cause)))
        coverage = np.maximum(coverage, cause.score / causes[0].score * (weights @ present))
    return {"cause_coverage": coverage, "cause_words": counts.sum(axis=0) / (table.lengths + 1)}


def _question_features(question: str, regions: int) -> Columns:
    return {
        f"question_{name}": np.full(regions, regex.search(cue, question.lower()) is not None)
        for name, cue in QUESTION_CUES.items()
    }


def _with_neighbours(name: str, weights: np.ndarray, matches: np.ndarray) -> Columns:
    """How much of the question a region matches: alone, and together with those next to it."""
    padded = np.pad(matches, ((0, 0), (2, 2)))
    behind, ahead = np.maximum(matches, padded[:, 1:-3]), np.maximum(matches, padded[:, 3:-1])
    around = np.maximum.reduce([behind, ahead, padded[:, :-4], padded[:, 4:]])
    windows = {"": matches, "_behind": behind, "_ahead": ahead, "_around": around}
    return {name + suffix: weights @ window for suffix, window in windows.items()}


def _joined(parts: Sequence[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def reciprocal_rank(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.argsort(np.argsort(-scores, kind="stable")))


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / max(weights.sum(), 1e-6)
