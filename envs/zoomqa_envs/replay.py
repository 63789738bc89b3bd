"""Policy gradients that get the most from each reward, as the reader is nearly the whole cost.

Every selection that was judged is kept. The picker's probability of each is known exactly, so
they serve again at every update with no importance weights, as in MAPO (Liang et al. 2018).
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import torch

from zoomqa.readers.base import Reader
from zoomqa.selectors.base import Ranking
from zoomqa.selectors.picking import SHORTLIST, Shortlist
from zoomqa.settings import SelectorSettings
from zoomqa_envs.picker import MEMBERS, Picker
from zoomqa_envs.policy import Policy
from zoomqa_envs.questions import Deck, QuestionBank
from zoomqa_envs.task import Episode, Task

_CHECKPOINT = "replay.pt"
_UPDATES_PER_ROUND = 4
_QUESTIONS_PER_UPDATE = 64
_DIFFERENT = 0.05  # In the answers' reward, for a question to be worth more draws.
_EXPLORATION = 0.7  # Draws are in proportion to this power of their probability.


def priced_task(bank: QuestionBank, reader: Reader, settings: SelectorSettings) -> Task:
    shaping = settings.model_dump(include={"sample_size", "word_price", "likelihood_weight"})
    return Task(bank, reader=reader, **shaping)


class Replay:
    def __init__(self, task: Task, policy: Policy, picker: Picker, settings: SelectorSettings):
        self._task, self._picker, self._settings = task, picker, settings
        self._rankings: list[Ranking] = []
        self._shortlists: list[Shortlist] = []
        for question in range(len(task.bank)):
            self._rankings.append(task.bank.ranking(question, policy.probabilities))
            self._shortlists.append(Shortlist.of(task.bank.seen(question), self._rankings[-1]))
        self._deck = Deck(len(task.bank))
        self._generator = np.random.default_rng(settings.seed)
        self._optimizer = torch.optim.Adam(picker.parameters(), settings.learning_rate)
        self._judged: dict[int, dict[int, float]] = defaultdict(dict)

    def round(self, episodes: int) -> float:
        """Plays at most so many, and learns from all so far. Gives their answers' mean reward."""
        draws = self._settings.draws
        rewards: list[float] = []
        first = max(draws // 2, 2)
        while (count := min((episodes - len(rewards)) // draws, len(self._task.bank))) > 0:
            questions = [*dict.fromkeys(self._deck.deal(self._generator) for _ in range(count))]
            played = self._play(questions, first)
            unsettled = [q for q, own in played.items() if np.ptp(own) > _DIFFERENT]
            more = self._play(unsettled, draws - first)
            if not played:  # Every selection of these questions has been judged.
                break
            rewards += [reward for own in (*played.values(), *more.values()) for reward in own]
        for _ in range(_UPDATES_PER_ROUND):
            self.update()
        return float(np.mean(rewards)) if rewards else 0.0

    def update(self) -> None:
        compared = [question for question, own in self._judged.items() if len(own) > 1]
        questions = self._generator.permutation(compared)[:_QUESTIONS_PER_UPDATE].tolist()
        if not questions:
            return
        advantages = torch.zeros(len(questions), len(MEMBERS))
        for row, question in zip(advantages, questions, strict=True):
            judged = self._judged[question]
            row[list(judged)] = torch.tensor(leave_one_out(np.array([*judged.values()]))).float()
        probabilities, drift = self._probabilities(questions)
        loss = self._settings.restraint * drift - (probabilities * advantages).sum(dim=1)
        self._optimizer.zero_grad()
        loss.mean().backward()
        self._optimizer.step()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        state = {"picker": self._picker.state_dict(), "optimizer": self._optimizer.state_dict()}
        progress = {"judged": dict(self._judged), "cards": self._deck.cards}
        chance = {"generator": self._generator.bit_generator.state}
        torch.save(state | progress | chance, folder / _CHECKPOINT)

    def restore(self, folder: Path) -> None:
        state = torch.load(folder / _CHECKPOINT)
        self._picker.load_state_dict(state["picker"])
        self._optimizer.load_state_dict(state["optimizer"])
        self._judged.update(state["judged"])
        self._deck.cards, self._generator.bit_generator.state = state["cards"], state["generator"]

    def _play(self, questions: Sequence[int], draws: int) -> dict[int, list[float]]:
        """Selections that are new for their question. Gives the rewards of their answers."""
        if not questions or draws < 1:
            return {}
        with torch.no_grad():
            weights = self._probabilities(questions)[0].double().numpy() ** _EXPLORATION
        drawn = []
        for question, own in zip(questions, weights, strict=True):
            own[list(self._judged[question])] = 0
            if count := min(draws, int(np.count_nonzero(own))):
                chosen = self._generator.choice(len(own), count, replace=False, p=own / own.sum())
                drawn += [(question, selection) for selection in chosen.tolist()]
        episodes = [self._episode(*each) for each in drawn]
        answers = defaultdict(list)
        for (question, selection), episode, reward in zip(
            drawn, episodes, self._task.judge(episodes), strict=True
        ):
            self._judged[question][selection] = reward
            answers[question].append(episode.answer_reward)
        return answers

    def _episode(self, question: int, selection: int) -> Episode:
        picks = list(compress(self._shortlists[question].regions, MEMBERS[selection]))
        return Episode(question, 0, self._rankings[question].completed(picks))

    def _probabilities(self, questions: Sequence[int]) -> tuple[torch.Tensor, torch.Tensor]:
        most = min(self._task.sample_size, SHORTLIST)
        return self._picker([self._shortlists[question] for question in questions], most)


def leave_one_out(rewards: np.ndarray) -> np.ndarray:
    """Each reward less the mean of the others."""
    return (rewards - rewards.mean()) * len(rewards) / (len(rewards) - 1)
