"""The `reader` recipe: a pretrained model learns to answer from a selector's picks."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from zoomqa.data.examples import Example, spread
from zoomqa.index.index import Index
from zoomqa.readers import load_reader
from zoomqa.readers.base import check_language
from zoomqa.readers.prompts import FLAN, Prompts
from zoomqa.recipes.supervised import SupervisedRecipe
from zoomqa.settings import ReaderSettings
from zoomqa.training.corpus import Corpus, picked_items, selector_model
from zoomqa.training.finetuning import ReaderModule, pretrained_name
from zoomqa.training.module import Job
from zoomqa.training.refusals import refusing, without_unseen_answers


class ReaderRecipe(SupervisedRecipe[ReaderSettings]):
    options: ClassVar = (*SupervisedRecipe.options, "unanswerable")

    def prepare(
        self, train: Sequence[Example], val: Sequence[Example], index: Index | None
    ) -> Corpus:
        settings = self.settings
        check_language(load_reader(pretrained_name(settings.reader)), [*train, *val])
        sample = spread(val, settings.val_questions)
        items = picked_items(train, settings, index)
        if not all(example.answers for example in train):
            items = without_unseen_answers(items, train)
        return Corpus(items, picked_items(sample, settings, index))

    def job(self, corpus: Corpus) -> Job:
        settings, train, val = self.settings, corpus.train, corpus.val
        prompts = Prompts.of(pretrained_name(settings.reader))
        if not all(item.answers for item in [*train, *val]):
            prompts = prompts if prompts.refusal else FLAN
            train, val = refusing(train, prompts.refusal), refusing(val, prompts.refusal)
        build = partial(ReaderModule, settings, prompts)
        return Job(settings, train, val, build, pretrained=True, selector=selector_model(settings))

    def inert_settings(self) -> set[str]:
        return {"theta", "sample_size"} if self.settings.selector == "all" else {"theta"}
