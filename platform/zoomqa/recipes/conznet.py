"""The `conznet` recipe: ConZNet's zoom layer and generator, together and from scratch."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from zoomqa.data.examples import Example, queries_of, spread
from zoomqa.data.items import Item
from zoomqa.index.index import Index
from zoomqa.networks.vectors import vector_source
from zoomqa.recipes.supervised import SupervisedRecipe
from zoomqa.selectors.baselines import BM25Selector
from zoomqa.selectors.zoom import window
from zoomqa.settings import ConZNetSettings
from zoomqa.training.corpus import Corpus, items_of
from zoomqa.training.module import Job
from zoomqa.training.networks import ConZNetModule, network_builder


class ConZNetRecipe(SupervisedRecipe[ConZNetSettings]):
    paper_grid: ClassVar = {"sample_size": [1, 3, 5, 7]}

    def prepare(
        self, train: Sequence[Example], val: Sequence[Example], index: Index | None
    ) -> Corpus:
        settings = self.settings
        vector_source(settings.vectors, train[0].question)  # A wrong name fails now.
        sample = spread(val, settings.val_questions)
        return Corpus(self._windows(train), self._windows(sample)).tokenised()

    def job(self, corpus: Corpus) -> Job:
        build = network_builder(ConZNetModule, self.settings, corpus.train)
        return Job(self.settings, corpus.train, corpus.val, build)

    def inert_settings(self) -> set[str]:
        return {"theta"}

    def _windows(self, examples: Sequence[Example]) -> list[Item]:
        bm25 = BM25Selector(self.settings.sample_size, self.settings.chunk_words)
        pick = partial(window, words=self.settings.window_words)
        return items_of(examples, queries_of(examples), bm25, pick)
