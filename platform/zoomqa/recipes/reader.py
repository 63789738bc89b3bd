"""The `reader` recipe: a pretrained model learns to answer from a selector's picks."""

from collections.abc import Sequence
from functools import partial

from zoomqa.data.examples import Example, spread
from zoomqa.index.index import Index
from zoomqa.readers import load_reader
from zoomqa.readers.base import check_language
from zoomqa.recipes.supervised import SupervisedRecipe
from zoomqa.settings import ReaderSettings
from zoomqa.training.corpus import Corpus, narrowed, picked_items, selector_model
from zoomqa.training.finetuning import ReaderLearner, pretrained_name
from zoomqa.training.learner import Job


class ReaderRecipe(SupervisedRecipe[ReaderSettings]):
    def prepare(
        self, train: Sequence[Example], val: Sequence[Example], index: Index | None
    ) -> Corpus:
        settings = self.settings
        check_language(load_reader(pretrained_name(settings.reader)), [*train, *val])
        sample = spread(val, settings.val_questions)
        return Corpus(picked_items(train, settings, index), picked_items(sample, settings, index))

    def job(self, corpus: Corpus) -> Job:
        settings = self.settings
        train, val = narrowed(corpus.train, settings), narrowed(corpus.val, settings)
        build = partial(ReaderLearner, settings)
        return Job(settings, train, val, build, pretrained=True, selector=selector_model(settings))

    def inert_settings(self) -> set[str]:
        return {"theta", "sample_size"} if self.settings.selector == "all" else {"theta"}
