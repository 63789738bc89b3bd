"""The batches of a run, in order. They depend on the seed, and not on the number of workers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from zoomqa.core.batches import batched
from zoomqa.settings import LoopSettings

_BATCHES_SORTED_TOGETHER = 300
_WARM_UP = 0.05


@dataclass(frozen=True)
class Update:
    questions: list[int]  # Their numbers.
    epoch: int
    seen: int  # Questions, once this update is done.
    pretraining: bool
    rate: float  # The share of the learning rate that the schedule gives.
    validate: bool


def batch_count(questions: int, settings: LoopSettings) -> int:
    return math.ceil(questions / settings.batch_size)


def plan(lengths: Sequence[tuple[int, ...]], settings: LoopSettings) -> list[Update]:
    per_epoch = batch_count(len(lengths), settings)
    pretraining = math.ceil(settings.effective_pretrain_epochs * per_epoch)
    main = math.ceil(settings.epochs * per_epoch)
    if not main:
        return []
    interval = math.ceil(settings.validate_every * per_epoch)
    batches = (
        (e, batch) for e in count() for batch in _epoch(lengths, per_epoch, settings.seed, e)
    )
    updates, seen = [], 0
    # Pretraining's updates are numbered up to zero.
    numbered = enumerate(islice(batches, pretraining + main), start=1 - pretraining)
    for number, (epoch, questions) in numbered:
        seen += len(questions)
        rate = 1.0
        if settings.schedule == "linear" and number > 0:
            rate = min(number / (_WARM_UP * main), (main - number + 1) / main)
        validate = number > 0 and (number % interval == 0 or number == main)
        updates.append(Update(questions, epoch, seen, number <= 0, rate, validate))
    return updates


def _epoch(
    lengths: Sequence[tuple[int, ...]], batches: int, seed: int, epoch: int
) -> Iterator[list[int]]:
    """Shuffles, sorts by length within pools of batches, and shuffles the batches."""
    generator = np.random.default_rng([seed, epoch])
    unsorted = np.array_split(generator.permutation(len(lengths)), batches)
    bucketed = []
    for pool in batched(unsorted, _BATCHES_SORTED_TOGETHER):
        bucketed += np.array_split(sorted(np.concatenate(pool), key=lengths.__getitem__), len(pool))
    return (bucketed[number].tolist() for number in generator.permutation(batches))
