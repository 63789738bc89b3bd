"""One run of the `selector` recipe: two warm starts, reinforcement learning, and validations."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
import torch
from tqdm import tqdm

from zoomqa.cluster.resources import Share
from zoomqa.data.examples import Example
from zoomqa.documents.query import Query
from zoomqa.index.index import Index
from zoomqa.readers import class_of
from zoomqa.selectors.base import SelectorOptions
from zoomqa.selectors.features import all_features
from zoomqa.selectors.own import load_policy
from zoomqa.selectors.picker import picker_in, with_picker
from zoomqa.selectors.policy import PolicySelector, Shortlists
from zoomqa.selectors.shortlist import Unit
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.run import Row, Run
from zoomqa_envs.picker import Picker
from zoomqa_envs.questions import QuestionBank, ShortlistBank, retrieved
from zoomqa_envs.scorer import Scorer
from zoomqa_envs.validation import Validation
from zoomqa_envs.warm_start import warm_picker, warm_scorer

Weights = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Prepared:
    """What a sweep's trials share."""

    train: QuestionBank
    val: Sequence[Example]
    index: Index | None
    shortlists: Shortlists = field(default_factory=dict)  # Made by a scorer that is frozen.
    retrieved: dict[tuple[Example, Unit, float | None], Query] = field(default_factory=dict)

    def queries(self, examples: Sequence[Example], settings: SelectorSettings) -> list[Query]:
        unit, theta = unit_for(settings), settings.theta
        new = [example for example in examples if (example, unit, theta) not in self.retrieved]
        for example, query in zip(new, retrieved(new, settings, self.index, unit), strict=True):
            self.retrieved[example, unit, theta] = query
        return [self.retrieved[example, unit, theta] for example in examples]

    def bank(self, examples: Sequence[Example], settings: SelectorSettings) -> ShortlistBank:
        """By the scorer that training starts from."""
        policy = selector_with(first_weights(settings), settings, self.shortlists)
        return ShortlistBank(examples, self.queries(examples, settings), policy)


class Trainer:
    def __init__(
        self, settings: SelectorSettings, prepared: Prepared, run: Run, share: Share | None
    ) -> None:
        self._settings, self._prepared, self._run, self._share = settings, prepared, run, share
        self._unit, self._threads = unit_for(settings), share.threads if share else None
        self._shortlists = prepared.shortlists if settings.freeze_scorer else {}
        queries = prepared.queries(prepared.val, settings)
        self._validation = Validation(settings, prepared.val, queries, self._threads)

    def train(self, questions: Sequence[int], workers: int) -> Iterator[Row]:
        """Each stage is validated, so that what it started from is kept if it does harm."""
        settings, history = self._settings, self._run.history
        trains_scorer = bool(settings.warm_start) and not settings.freeze_scorer
        if not history:
            yield self._validate(first_weights(settings))
        if trains_scorer and len(history) == 1:
            yield self._validate(self._with_warm_scorer(questions))
        if not settings.epochs:
            return
        weights = self._best_weights()
        bank = self._bank(questions, weights)
        picker = self._first_picker(weights, bank)
        if len(history) == 1 + trains_scorer and not self._run.step:
            yield self._validate(with_picker(weights, self._unit, picker.weights()))
        yield from self._reinforce(weights, picker, bank, workers)

    def _with_warm_scorer(self, questions: Sequence[int]) -> Weights:
        bank = self._prepared.train.narrowed(questions, self._settings.theta)
        warm_scorer(scorer := first_scorer(self._settings), bank, self._settings)
        self._shortlists.clear()
        return {**first_weights(self._settings), **scorer.weights()}

    def _best_weights(self) -> Weights:
        if not self._settings.freeze_scorer:
            self._shortlists.clear()
        return first_weights(self._settings.with_changes(start=str(self._run.folder)))

    def _bank(self, questions: Sequence[int], weights: Weights) -> ShortlistBank:
        examples = [self._prepared.train.examples[question] for question in questions]
        queries = self._prepared.queries(examples, self._settings)
        return ShortlistBank(examples, queries, self._selector(weights))

    def _first_picker(self, weights: Weights, bank: ShortlistBank) -> Picker:
        settings = self._settings
        torch.manual_seed(settings.seed)
        picker, own = Picker(layers=settings.picker_layers), picker_in(weights, self._unit)
        if picker.fits(own) and self._run.step:
            picker.load(own)
            return picker
        if picker.fits(inherited := own or picker_in(weights, "passages")):
            picker.load(inherited)
        picker.set_price(settings.word_price)
        warm_picker(picker, bank, settings)
        return picker

    def _reinforce(
        self, weights: Weights, picker: Picker, bank: ShortlistBank, workers: int
    ) -> Iterator[Row]:
        from zoomqa_envs.rllib import algorithms

        settings, run = self._settings, self._run
        remaining = round(settings.epochs * len(bank)) - run.step
        if remaining <= 0:
            return
        updates, shares = math.ceil(remaining / settings.batch_size), max(workers, 1)
        size = max(math.ceil(remaining / updates / shares) * shares, 2)
        total, rewards = run.step + updates * size, []
        running = algorithms.running_algorithm(
            settings.with_changes(batch_size=size),
            bank,
            settings.rewarded_reader,
            workers=workers,
            seed=(settings.seed + run.step) % 2**31,  # Or a resumed run would repeat its questions.
            share=self._share,
        )
        progress = tqdm(
            total=total, initial=run.step, desc="training", unit="episode", disable=None
        )
        with running as algorithm, progress:
            algorithms.start(algorithm, picker.weights(), run.checkpoint)
            for episodes in range(run.step + size, total + 1, size):
                rewards.append(100 * algorithms.mean_reward_of_an_update(algorithm))
                progress.set_postfix(reward=f"{fmean(rewards):.1f}", refresh=False)
                progress.update(size)
                if episodes - run.step >= settings.validate_every or episodes == total:
                    learned = with_picker(weights, self._unit, algorithms.picker_weights(algorithm))
                    save = algorithms.checkpointer(algorithm)
                    yield self._validate(learned, episodes, save, train_reward=fmean(rewards))
                    rewards = []

    def _validate(
        self,
        weights: Weights,
        episodes: int = 0,
        save_checkpoint: Callable[[Path], object] | None = None,
        **figures: float,
    ) -> Row:
        """Keeps the policy if it leads."""
        scores, metric = self._validation.scores(self._selector(weights)), self._settings.metric
        means = {name: 100 * float(each.mean()) for name, each in scores.items()}
        if self._run.is_best(metric, means[metric]):
            SavedModel(self._run.folder, self._settings, all_features()).write(weights)
            self._run.keep_scores(scores[metric].tolist())
        words = {"val_words": float(scores["val_words"].mean())}
        return self._run.record(episodes, means | words | figures, save_checkpoint)

    def _selector(self, weights: Weights) -> PolicySelector:
        return selector_with(weights, self._settings, self._shortlists, self._threads)


def selector_with(
    weights: Weights, settings: SelectorSettings, shortlists: Shortlists, threads: int | None = None
) -> PolicySelector:
    with TemporaryDirectory() as folder:
        model = SavedModel(Path(folder), settings, all_features())
        model.write(weights)
        return load_policy(model, SelectorOptions(threads=threads), shortlists)


def unit_for(settings: SelectorSettings) -> Unit:
    return "passages" if class_of(settings.reader).context_words else "sentences"


def first_scorer(settings: SelectorSettings) -> Scorer:
    torch.manual_seed(settings.seed)
    scorer = Scorer(features=all_features(), width=settings.width, layers=settings.layers)
    if settings.start != "untrained":
        scorer.start_from(SavedModel.load(settings.start))
    return scorer


def first_weights(settings: SelectorSettings) -> Weights:
    """With the pickers of the model that it starts from."""
    start = {} if settings.start == "untrained" else SavedModel.load(settings.start).weights()
    return start | first_scorer(settings).weights()
