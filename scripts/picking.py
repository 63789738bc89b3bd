"""Training a picker for the shipped policy, with a reader that remembers across runs."""

from collections.abc import Sequence
from pathlib import Path

import diskcache
import torch
from tqdm import trange

from zoomqa import Reader, Reading
from zoomqa.core.answer import Cause
from zoomqa.readers import load_reader
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import MANIFEST, SavedModel
from zoomqa_envs.picker import Picker
from zoomqa_envs.questions import QuestionBank
from zoomqa_envs.replay import Replay
from zoomqa_envs.task import Task
from zoomqa_envs.trainer import first_policy

ROUNDS = 60  # Of 64 episodes.


class RememberingReader(Reader):
    """The default reader. As it is nearly the whole cost, this is what makes a run resumable."""

    def __init__(self, folder: Path) -> None:
        self._reader, self._judged = load_reader("default"), diskcache.Cache(str(folder))

    def answers_in(self, text: str) -> bool:
        return self._reader.answers_in(text)

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        judged = self.judge(questions, contexts, [], [""] * len(questions))
        return [reading for reading, _ in judged]

    def judge(
        self,
        questions: Sequence[str],
        contexts: Sequence[str],
        causes: Sequence[Sequence[Cause]],
        references: Sequence[str],
    ) -> list[tuple[Reading, float]]:
        keys = list(zip(questions, contexts, references, strict=True))
        if new := [key for key in dict.fromkeys(keys) if key not in self._judged]:
            asked, given, right = zip(*new, strict=True)
            results = self._reader.judge(asked, given, [()] * len(new), right)
            for key, result in zip(new, results, strict=True):
                self._judged[key] = result
        return [self._judged[key] for key in keys]


def train_picker(bank: QuestionBank, reader: Reader, out: Path, *, seed: int, rounds: int) -> None:
    """It keeps the last picker and not the best, so that no validation question chooses it."""
    if (out / MANIFEST).exists():
        return
    given = {"seed": seed, "warm_start": 0, "epochs": rounds * 64 / len(bank)}
    settings = SelectorSettings.for_training(given)
    policy = first_policy(settings)
    torch.manual_seed(seed)
    picker = Picker()
    task = Task(
        bank,
        reader=reader,
        sample_size=settings.sample_size,
        word_price=settings.word_price,
        likelihood_weight=settings.likelihood_weight,
    )
    replay = Replay(task, policy, picker, settings)
    for _ in trange(rounds, desc=f"seed {seed}", unit="round"):
        replay.round(settings.batch_size)
    SavedModel(out, settings, policy.features).write(policy.weights() | picker.weights())
