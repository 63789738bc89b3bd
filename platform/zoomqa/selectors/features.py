"""What the policy observes: a row of named numbers for each region.

A saved policy names the features that it uses. So a name keeps its meaning, and new ones may come.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from threading import Lock

import numpy as np
import regex
from cachetools import cachedmethod

from zoomqa.core.batches import batched
from zoomqa.core.caches import CACHE_MB, bounded_cache
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.query import Query
from zoomqa.documents.regions import Region
from zoomqa.selectors.cues import QUESTION_CUES, REGION_CUES
from zoomqa.selectors.encoder import Encoded, TokenEncoder
from zoomqa.selectors.first_features import FIRST_FEATURES
from zoomqa.selectors.lexical import RegionTable, SplitPassage, bigrams, distinct, idf
from zoomqa.selectors.semantic import EncodedRegions
from zoomqa.selectors.structural import STRUCTURE_FEATURES, Columns, Layout
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.text.words import FUNCTION_WORDS, content_terms

_BLOCK_REGIONS = 512  # Bounds the scratch memory of encoding and of matching.

_CLAUSE_WORDS = frozenset({"after", "when", "because", "before", "once", "while", "if"})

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
    return model.features or FIRST_FEATURES


@dataclass(frozen=True)
class Observation:
    regions: list[Region]
    columns: Columns  # Each has a value for each region.

    def features(self, names: Sequence[str]) -> np.ndarray:
        """Shape: (regions, features), each from -1 to 1."""
        columns = [self.columns[name] for name in names]
        return np.stack(columns, axis=1, dtype=np.float32).clip(-1, 1)


@dataclass(frozen=True)
class _Analysis:
    """All that can be known of a passage before the question."""

    blocks: list[EncodedRegions]
    form: Columns
    layout: Layout

    def size(self) -> int:
        return sum(block.tokens.nbytes + block.means.nbytes for block in self.blocks) + 4096


class Observer:
    """Turns queries into observations. A passage is encoded once, into a bounded cache."""

    def __init__(
        self, settings: SelectorSettings, threads: int | None = None, cache_mb: int = CACHE_MB
    ) -> None:
        self._settings = settings
        self._encoder = TokenEncoder(settings.encoder, threads=threads)
        self._cache = bounded_cache(cache_mb << 20, _Analysis.size)
        self._lock = Lock()

    def observe(self, queries: Sequence[Query]) -> Iterator[Observation]:
        questions = self._encoder.encode([query.question for query in queries])
        return map(self._observe, queries, questions)

    def _observe(self, query: Query, question: Encoded) -> Observation:
        table = RegionTable(query.passages, self._settings.chunk_words)
        analyses = [self._analysis(split) for split in table.splits if split.regions]
        columns = {
            **_word_features(query.question, table),
            **_meaning_features(question, [block for a in analyses for block in a.blocks]),
            **cause_features(query, table, self._settings),
            **_joined([analysis.form for analysis in analyses]),
            **_structure_features(query.question, table, [a.layout for a in analyses]),
            **_question_features(query.question, len(table.regions)),
        }
        return Observation(table.regions, columns)

    @cachedmethod(
        lambda self: self._cache,
        key=lambda self, split: (split.passage.text, *split.texts),
        lock=lambda self: self._lock,
    )
    def _analysis(self, split: SplitPassage) -> _Analysis:
        blocks = [
            EncodedRegions.pack(self._encoder.encode(block))
            for block in batched(split.texts, _BLOCK_REGIONS)
        ]
        return _Analysis(blocks, _form_features(split, blocks), Layout(split.regions))


def _word_features(question: str, table: RegionTable) -> Columns:
    counts = table.counts(distinct(content_terms(question)))
    present = counts > 0
    weights = _shares(idf(present))
    shared_bigrams = table.counts(distinct(bigrams(question))) > 0
    bm25 = table.bm25(counts)
    return {
        "bm25": bm25 / max(bm25.max(), 1e-6),
        **_with_neighbours("coverage", weights, present),
        "bigrams": _shares(idf(shared_bigrams)) @ shared_bigrams,
        # A region that only repeats the question can't hold the answer.
        "novelty": np.log1p(table.lengths - counts.sum(axis=0)) / 4,
    }


def _structure_features(question: str, table: RegionTable, layouts: Sequence[Layout]) -> Columns:
    terms = distinct(content_terms(question))
    present = table.counts(terms) > 0
    weights = _shares(idf(present))
    ends = np.cumsum([len(split.regions) for split in table.splits if split.regions])
    pairs = zip(layouts, np.split(present, ends[:-1], axis=1), strict=True)
    return _joined([layout.features(question, terms, weights, own) for layout, own in pairs])


def _meaning_features(question: Encoded, blocks: Sequence[EncodedRegions]) -> Columns:
    tokens = [token.lstrip("#▁Ġ").lower() for token in question.tokens]
    is_word = np.array([token.isalnum() for token in tokens])
    is_content = is_word & np.array([token not in FUNCTION_WORDS for token in tokens])
    kept = next(mask for mask in (is_content, is_word, ~is_word) if mask.any())
    in_last_clause = np.cumsum([token in _CLAUSE_WORDS for token in tokens])[kept] > 0

    matches, places = zip(*(block.match(question.vectors[kept]) for block in blocks), strict=True)
    best = np.concatenate(matches, axis=1)  # Shape: (question tokens, regions).
    weights = _shares(idf(best > 0.6))
    columns = _with_neighbours("match", weights, best)
    match, around = columns["match"], columns["match_around"]
    cosine = np.concatenate([block.means @ question.mean for block in blocks])
    return {
        **columns,
        "cosine": cosine,
        "cosine_gap": 2 * (cosine - cosine.max()),
        "cosine_rank": _reciprocal_rank(cosine),
        "match_gap": 2 * (match - match.max()),
        "match_rank": _reciprocal_rank(match),
        "match_around_gap": 2 * (around - around.max()),
        "main_clause_match": _shares(weights * ~in_last_clause) @ best,
        "last_clause_match": _shares(weights * in_last_clause) @ best,
        "close_matches": weights @ (best > 0.55),
        "match_place": np.concatenate(places),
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


def _form_features(split: SplitPassage, blocks: Sequence[EncodedRegions]) -> Columns:
    passage, regions = split.passage, split.regions
    means = np.concatenate([block.means for block in blocks])
    gaps = (
        passage.text[before.end - passage.start : after.start - passage.start]
        for before, after in pairwise(regions)
    )
    texts = [region.plain for region in regions]
    return {
        "position": np.linspace(0, 1, len(regions)),
        "length": np.log1p(split.lengths) / 4,
        "paragraph_start": np.array([True, *("\n" in gap for gap in gaps)]),
        "continuity": np.append(0, (means[1:] * means[:-1]).sum(axis=1)),
        **{
            name: np.array([regex.search(cue, text) is not None for text in texts])
            for name, cue in REGION_CUES.items()
        },
    }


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


def _reciprocal_rank(scores: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.argsort(np.argsort(-scores, kind="stable")))


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / max(weights.sum(), 1e-6)
