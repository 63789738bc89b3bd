"""From a query to what the policy observes, encoding no more of a document than it needs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from threading import Lock

import numpy as np
from cachetools import cachedmethod

from zoomqa.core.batches import batched
from zoomqa.core.caches import CACHE_MB, CACHED_CHARACTERS, ENTRY_CHARACTERS, bounded_cache
from zoomqa.documents.query import Query
from zoomqa.selectors.encoder import TokenEncoder
from zoomqa.selectors.features import Observation, meaning_features, wording_features
from zoomqa.selectors.lexical import RegionTable, SplitPassage
from zoomqa.selectors.semantic import QuestionTokens, RegionVectors, Similarity
from zoomqa.selectors.static_encoder import StaticEncoder, StaticEncoding
from zoomqa.settings import SelectorSettings
from zoomqa.settings.selector import ENGLISH_ENCODER

_BLOCK_REGIONS = 512  # Bounds the scratch memory of encoding and of matching.
_FIRST_ROUND, _LATER_ROUNDS, _MOST_ENCODED = 12, 8, 60  # In regions.
_UNSEEN_PROBABILITY = 0.05  # Encoding stops once the other regions hold less than this.

Policy = Callable[[Observation], np.ndarray]  # Gives each region's probability.


class Observer:
    def __init__(
        self, settings: SelectorSettings, threads: int | None = None, cache_mb: int = CACHE_MB
    ) -> None:
        self._settings = settings
        self._encoder = TokenEncoder(settings.encoder, threads=threads)
        self._vectors = RegionVectors(self._encoder, cache_mb)
        self._static = None
        if settings.encoder == ENGLISH_ENCODER:
            self._static = StaticEncoder(settings.encoder, self._encoder.tokenizer)
        self._static_encodings = bounded_cache(
            CACHED_CHARACTERS, lambda encoding: 4 * len(encoding.tokens) + ENTRY_CHARACTERS
        )
        self._lock = Lock()

    def observe(
        self, queries: Sequence[Query], policy: Policy | None = None
    ) -> Iterator[Observation]:
        """With a `policy`, only the regions that it favours are encoded, and the rest estimated."""
        questions = self._encoder.encode([query.question for query in queries])
        return map(partial(self._observe, policy), queries, map(QuestionTokens.of, questions))

    def _observe(self, policy: Policy | None, query: Query, asked: QuestionTokens) -> Observation:
        table = RegionTable(query.passages, self._settings.chunk_words)
        wording = wording_features(query, table, self._settings)

        def observation(matches: _Matches) -> Observation:
            continuity = matches.continuity * ~table.is_first
            meaning = meaning_features(asked, matches.similarity, continuity)
            return Observation(table.regions, wording | meaning)

        if not policy or not self._static or len(table.regions) <= _FIRST_ROUND + _LATER_ROUNDS:
            return observation(self._in_full(asked, table.texts))
        matches = self._estimated(asked, table, self._static)
        while regions := matches.worth_encoding(policy(seen := observation(matches))):
            texts = [table.texts[region] for region in regions]
            matches.refine(regions, *self._vectors.compare(asked, texts))
        return seen

    def _in_full(self, asked: QuestionTokens, texts: Sequence[str]) -> "_Matches":
        blocks = [self._vectors.compare(asked, block) for block in batched(texts, _BLOCK_REGIONS)]
        means = np.concatenate([means for _, means in blocks])
        continuity = np.append(0, (means[1:] * means[:-1]).sum(axis=1))
        return _Matches(Similarity.joined([similarity for similarity, _ in blocks]), continuity)

    def _estimated(
        self, asked: QuestionTokens, table: RegionTable, encoder: StaticEncoder
    ) -> "_Matches":
        encodings = [self._static_encoding(encoder, split) for split in table.splits]
        return _Matches(
            Similarity.joined([encoder.compare(asked, encoding) for encoding in encodings]),
            np.concatenate([np.append(0, encoding.continuity) for encoding in encodings]),
        )

    @cachedmethod(
        lambda self: self._static_encodings,
        key=lambda self, encoder, split: split.passage,
        lock=lambda self: self._lock,
    )
    def _static_encoding(self, encoder: StaticEncoder, split: SplitPassage) -> StaticEncoding:
        return encoder.encode(split.texts)


@dataclass
class _Matches:
    """What is known or estimated of each region's meaning."""

    similarity: Similarity
    continuity: np.ndarray  # The cosine with the region before.
    means: dict[int, np.ndarray] = field(default_factory=dict)  # Of those encoded so far.

    def worth_encoding(self, probabilities: np.ndarray) -> list[int]:
        unseen = probabilities.copy()
        unseen[list(self.means)] = 0
        if len(self.means) >= _MOST_ENCODED or unseen.sum() < _UNSEEN_PROBABILITY:
            return []
        best = np.argsort(-unseen, kind="stable")[: _LATER_ROUNDS if self.means else _FIRST_ROUND]
        return [region for region in best.tolist() if region not in self.means]

    def refine(self, regions: list[int], similarity: Similarity, means: np.ndarray) -> None:
        self.similarity.put(regions, similarity)
        self.means |= zip(regions, means, strict=True)
        for region, mean in self.means.items():
            if region - 1 in self.means:
                self.continuity[region] = mean @ self.means[region - 1]
