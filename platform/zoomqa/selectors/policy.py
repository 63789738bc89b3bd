"""The learned selector: a scorer looks at every region, and a picker at the best of them."""

from collections.abc import MutableMapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.query import Query
from zoomqa.selectors import picker
from zoomqa.selectors.base import Ranking, Selector, SelectorOptions
from zoomqa.selectors.document_names import DocumentNames, without_document_name
from zoomqa.selectors.features import Observation, features_of
from zoomqa.selectors.lexical import RegionTable
from zoomqa.selectors.narrowing import narrowed
from zoomqa.selectors.observer import Observer
from zoomqa.selectors.passages import can_be_read_whole
from zoomqa.selectors.relevance import Relevance
from zoomqa.selectors.scorer import probabilities
from zoomqa.selectors.shortlist import Shortlist, Unit
from zoomqa.selectors.shortlisting import QuestionScores, WordingScores, shortlist_of
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.settings.selector import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from zoomqa.text.languages import is_foreign
from zoomqa.text.questions import parts_of
from zoomqa.text.typos import without_typos

_SUPPORT = ("match", "match_around", "cosine", "coverage_around", "bigrams")
_UNNAMED_ODDS = 0.02  # Of a document, for each name that it lacks and another bears.
_PASSED_OVER = 1e-3  # What is left of the score of a region that is not on the shortlist.

Shortlists = MutableMapping[Query, tuple[Ranking, Shortlist]]


def unit_of(query: Query) -> Unit:
    return "passages" if query.words else "sentences"


class PolicySelector(Selector):
    """Training keeps the `shortlists`, which don't depend on the picker."""

    sample_size: int

    def __init__(
        self, model: SavedModel, options: SelectorOptions, shortlists: Shortlists | None = None
    ) -> None:
        self._settings, self.options = cast(SelectorSettings, model.settings), options
        self.sample_size = options.sample_size(model)
        # A number that the user gave, or that a reader was trained with, is kept to.
        self._stop_at = 1 if options.sentences else self._settings.stop_at
        self.weights, self._features = model.weights(), features_of(model)
        try:
            probabilities(self.weights, np.zeros((1, len(self._features))), self._features)
        except (KeyError, ValueError) as error:
            raise ZoomQAError(f"{model.folder}: the model is damaged (not a policy)") from error
        self._shortlists = shortlists
        self._observers: dict[str, Observer] = {}
        self._observer(self._settings.encoder)  # A wrong name fails now.

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        return [self._picked(q) if self._is_for_picker(q) else self._scored(q) for q in queries]

    def picks(self, ranking: Ranking) -> list[int]:
        if ranking.has_passages:
            return list(ranking.picks)
        if ranking.picks:
            return ranking.with_introduced(ranking.picks)
        return ranking.likeliest(self.sample_size, self._stop_at)

    def warm_up(self) -> None:
        if picker.picker_in(self.weights, "passages") and not self.options.sentences:
            self._relevance.question_vectors(["Why?"])

    def shortlist(self, query: Query) -> tuple[Ranking, Shortlist]:
        """With the scorer's ranking, that it was made from."""
        if self._shortlists is None:
            return self._shortlist(query)
        if query not in self._shortlists:
            self._shortlists[query] = self._shortlist(query)
        return self._shortlists[query]

    def _shortlist(self, query: Query) -> tuple[Ranking, Shortlist]:
        names, query = DocumentNames.of(query), narrowed(query)
        table = RegionTable(query.passages, self._settings.chunk_words)
        unnamed = without_typos(names.rest, table.frequencies, " ".join(table.texts))
        parts = parts_of(unnamed)
        wordings = list(dict.fromkeys([unnamed, query.question, *parts]))
        observations = self._observer(self._settings.encoder).observe(
            [replace(query, question=wording) for wording in wordings], self._probabilities
        )
        seen = dict(zip(wordings, observations, strict=True))
        mentions = [names.mentions[region.document_id] for region in seen[unnamed].regions]
        odds = _UNNAMED_ODDS ** (max(mentions) - np.array(mentions))

        def scored(wording: str) -> WordingScores:
            scores = odds * self._probabilities(seen[wording])
            return WordingScores(wording, scores / scores.sum())

        question = QuestionScores(
            seen[unnamed], scored(unnamed), scored(query.question), [*map(scored, parts)]
        )
        ranking = replace(self.ranking_of(seen[query.question]), scores=question.unnamed.scores)
        return ranking, shortlist_of(question, unit_of(query), self._relevance)

    def _is_for_picker(self, query: Query) -> bool:
        if self.options.sentences or query.sentences or can_be_read_whole(query):
            return False
        has_picker = bool(picker.picker_in(self.weights, unit_of(query)))
        return has_picker and self._encoder_for(query) == self._settings.encoder

    def _scored(self, query: Query) -> Ranking:
        observer, own = self._observer(self._encoder_for(query)), without_document_name(query)
        (observation,) = observer.observe([narrowed(own)], self._probabilities)
        return self.ranking_of(observation)

    def _picked(self, query: Query) -> Ranking:
        ranking, shortlist = self.shortlist(query)
        weights = picker.picker_in(self.weights, unit_of(query))
        most = self._settings.most_picks(unit_of(query))
        picks = picker.pick(weights, shortlist, most, may_stop=self._settings.may_stop)
        likely = np.exp(picker.relevance(weights, shortlist.own, True))
        scores = _PASSED_OVER * ranking.scores
        for own, probability in zip(shortlist.candidates, likely, strict=True):
            scores[own] = probability * ranking.scores[own] / ranking.scores[own].sum()
        regions = shortlist.regions(picks)
        return replace(ranking, scores=scores, picks=regions, has_passages=bool(query.words))

    @cached_property
    def _relevance(self) -> Relevance:
        return Relevance(self.options.threads)

    def _encoder_for(self, query: Query) -> str:
        texts = [query.question, *(passage.text for passage in query.passages)]
        if self._settings.encoder == ENGLISH_ENCODER and any(map(is_foreign, texts)):
            return MULTILINGUAL_ENCODER
        return self._settings.encoder

    def _observer(self, encoder: str) -> Observer:
        if encoder not in self._observers:
            settings, options = self._settings.with_changes(encoder=encoder), self.options
            self._observers[encoder] = Observer(settings, options.threads, options.cache_mb)
        return self._observers[encoder]

    def _probabilities(self, observation: Observation) -> np.ndarray:
        return probabilities(self.weights, observation.features(self._features), self._features)

    def ranking_of(self, observation: Observation) -> Ranking:
        best = observation.features(_SUPPORT).max(axis=0).tolist()
        support = {f"best_{name}": value for name, value in zip(_SUPPORT, best, strict=True)}
        scores = self._probabilities(observation)
        return Ranking(observation.regions, scores, support | {"best_score": float(scores.max())})
