"""What differs between the recipes of the training loop."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from zoomqa.data.examples import Example, spread
from zoomqa.index.index import Index
from zoomqa.readers import load_reader
from zoomqa.readers.base import check_language
from zoomqa.settings import LoopSettings, ReaderSettings, WhySettings
from zoomqa.settings.supervised import NetworkSettings, PickedSettings
from zoomqa.training.corpus import Corpus, items_of
from zoomqa.training.learner import Job


def prepare(
    settings: LoopSettings, train: Sequence[Example], val: Sequence[Example], index: Index | None
) -> Corpus:
    """The slow work before training. It also serves a higher θ, or a smaller sample size."""
    if isinstance(settings, ReaderSettings):
        from zoomqa.training.finetuning import pretrained_name

        check_language(load_reader(pretrained_name(settings.reader)), [*train, *val])
    if isinstance(settings, NetworkSettings):
        from zoomqa.networks.vectors import vector_source

        vector_source(settings.vectors, train[0].question)  # A wrong name fails now.
    corpus = Corpus(
        items_of(train, settings, index),
        items_of(spread(val, settings.val_questions), settings, index),
    )
    if isinstance(settings, WhySettings) and settings.agtd:
        from zoomqa.training.agtd import generated_examples

        generated = generated_examples(settings.agtd, train, val, index)
        corpus = replace(corpus, generated=items_of(generated, settings.but(selector="all"), index))
    if isinstance(settings, NetworkSettings):
        for item in [*corpus.train, *corpus.val, *corpus.generated]:
            for text in item.texts:
                text.tokens  # noqa: B018 (kept, and so shared by workers and trials)
    return corpus


def job_for(settings: LoopSettings, corpus: Corpus) -> Job:
    train, val = corpus.train, corpus.val
    if isinstance(settings, WhySettings):
        train = train + corpus.generated[: settings.agtd]
    if isinstance(settings, PickedSettings):
        train, val = (
            [item.best(settings.sample_size).above(settings.theta) for item in items]
            for items in (train, val)
        )
    if isinstance(settings, ReaderSettings):
        from zoomqa.training.finetuning import ReaderLearner

        return Job(settings, train, val, partial(ReaderLearner, settings), pretrained=True)
    from zoomqa.training.networks import network_builder

    assert isinstance(settings, NetworkSettings)
    return Job(settings, train, val, network_builder(settings, train))
