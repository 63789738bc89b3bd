"""Training a picker for the shipped policy, with a reader that remembers across runs."""

from collections.abc import Sequence
from pathlib import Path

import diskcache
import torch
from tqdm import trange

from zoomqa import Reader, Reading
from zoomqa.readers import load_reader
from zoomqa.readers.base import Case, Judged
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import MANIFEST, SavedModel
from zoomqa_envs.picker import Picker
from zoomqa_envs.questions import QuestionBank
from zoomqa_envs.replay import Replay, priced_task
from zoomqa_envs.trainer import first_policy

ROUNDS = 30  # Of 64 episodes.


class RememberingReader(Reader):
    """The default reader. As it is nearly the whole cost, this is what makes a run resumable."""

    def __init__(self, folder: Path) -> None:
        self._reader, self._judged = load_reader("fast"), diskcache.Cache(str(folder))

    def answers_in(self, text: str) -> bool:
        return self._reader.answers_in(text)

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        return [each.reading for each in self.judge(list(map(Case, questions, contexts)))]

    def judge(self, cases: Sequence[Case]) -> list[Judged]:
        keys = {(case.question, case.context, case.reference): case for case in cases}
        new = {key: case for key, case in keys.items() if key not in self._judged}
        for key, result in zip(new, self._reader.judge(list(new.values())), strict=True):
            self._judged[key] = tuple(result)
        return [Judged(*self._judged[c.question, c.context, c.reference]) for c in cases]


def train_picker(bank: QuestionBank, reader: Reader, out: Path, *, seed: int, rounds: int) -> None:
    """It keeps the last picker and not the best, so that no validation question chooses it."""
    if (out / MANIFEST).exists():
        return
    given = {"seed": seed, "warm_start": 0, "epochs": rounds * 64 / len(bank)}
    settings = SelectorSettings.for_training(given)
    policy = first_policy(settings)
    torch.manual_seed(seed)
    picker = Picker()
    replay = Replay(priced_task(bank, reader, settings), policy, picker, settings)
    for _ in trange(rounds, desc=f"seed {seed}", unit="round"):
        replay.round(settings.batch_size)
    SavedModel(out, settings, policy.features).write(policy.weights() | picker.weights())
