"""The `why` recipe: a summarizer of Iida et al., from scratch, on a selector's picks."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from zoomqa.data.examples import Example, spread
from zoomqa.data.items import Item
from zoomqa.index.index import Index
from zoomqa.networks.vectors import vector_source
from zoomqa.recipes.supervised import SupervisedRecipe
from zoomqa.settings import WhySettings
from zoomqa.training.agtd import generated_examples
from zoomqa.training.corpus import Corpus, picked_items, selector_model
from zoomqa.training.module import Job
from zoomqa.training.networks import WhyModule, network_builder


class WhyRecipe(SupervisedRecipe[WhySettings]):
    # The paper's θ is 1.5, 2 or 3 on its own index's scale. These cosines keep those ratios.
    paper_grid: ClassVar = {"theta": [0.3, 0.4, 0.6], "layers": [1, 2, 3, 4], "hops": [1, 2, 3, 4]}

    def prepare(
        self, train: Sequence[Example], val: Sequence[Example], index: Index | None
    ) -> Corpus:
        settings = self.settings
        vector_source(settings.vectors, train[0].question)  # A wrong name fails now.
        items = partial(picked_items, index=index, with_causes=True)
        generated = []
        if settings.agtd:
            examples = generated_examples(settings.agtd, train, val, index)
            generated = items(examples, settings.with_changes(selector="all"))
        sample = spread(val, settings.val_questions)
        return Corpus(items(train, settings), items(sample, settings), generated).tokenised()

    def job(self, corpus: Corpus) -> Job:
        settings = self.settings
        train = self._filtered(corpus.train + corpus.generated[: settings.agtd])
        build = network_builder(WhyModule, settings, train)
        val = self._filtered(corpus.val)
        return Job(settings, train, val, build, selector=selector_model(settings))

    def inert_settings(self) -> set[str]:
        settings = self.settings
        has_effect = {
            "theta": settings.uses_causes,
            "sample_size": settings.selector != "all",
            "hops": settings.has_memory,
            "pretrain_alpha": settings.effective_pretrain_epochs > 0,
            **dict.fromkeys(("cnn_layers", "alpha", "beta"), settings.has_cnn),
        }
        return {name for name, effect in has_effect.items() if not effect}

    def _filtered(self, items: Sequence[Item]) -> list[Item]:
        """A sweep prepares them once, with its largest sample size and its lowest θ."""
        return [item.best(self.settings.sample_size).above(self.settings.theta) for item in items]
