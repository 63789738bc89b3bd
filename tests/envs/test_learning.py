"""The answer follows the sentence that matches the question, so BM25 finds it only by luck."""

import random
from dataclasses import replace
from statistics import fmean

import numpy as np
import pytest
import torch
from ray.rllib.core import DEFAULT_MODULE_ID
from ray.rllib.core.columns import Columns
from ray.rllib.env.single_agent_episode import SingleAgentEpisode

from support import FEATURES, EchoReader
from zoomqa import Document
from zoomqa.data.examples import Example
from zoomqa.selectors.base import Ranking
from zoomqa.settings import SelectorSettings
from zoomqa.training.reinforce import advantages
from zoomqa_envs.policy import Policy
from zoomqa_envs.questions import QuestionBank
from zoomqa_envs.rllib import algorithms
from zoomqa_envs.rllib.reinforce import AddAdvantages, ReinforceConfig, ReinforceLearner
from zoomqa_envs.warm_start import target, warm_start

ANIMALS = ["fox", "hen", "owl", "pig", "cow", "elk", "ram", "bee"]
REASONS = ["Rain fell", "Bells rang", "Smoke rose", "Ice broke", "Wind blew", "Night came"]


def make_bank(seed, size):
    generator, examples = random.Random(seed), []
    for number in range(size):
        pairs = list(zip(generator.sample(ANIMALS, 4), generator.sample(REASONS, 4), strict=True))
        text = " ".join(f"The {animal} left. {reason}." for animal, reason in pairs)
        animal, reason = generator.choice(pairs)
        examples.append(
            Example(
                str(number), f"Why is the {animal} gone?", Document(str(number), text), (reason,)
            )
        )
    bank = QuestionBank(examples, SelectorSettings())
    bank.prepare()
    return bank


@pytest.fixture(scope="module")
def train():
    return make_bank(seed=0, size=64)


@pytest.fixture(scope="module")
def unseen():
    return make_bank(seed=1, size=32)


def accuracy(policy, bank):
    """How often the answer is among the two picks, which is what is rewarded."""
    rankings = (
        Ranking(bank.regions[q], policy.probabilities(bank.features(q))) for q in range(len(bank))
    )
    return fmean(
        any(example.answers[0] in region.text for region in ranking.evidence(ranking.best(2)))
        for example, ranking in zip(bank.examples, rankings, strict=True)
    )


@pytest.mark.parametrize("choice", [{}, {"baseline": "question"}, {"algorithm": "ppo"}], ids=str)
def test_reward_alone_teaches_what_an_untrained_policy_fails(ray_cluster, train, unseen, choice):
    settings = SelectorSettings(sample_size=2, width=16, layers=1, learning_rate=0.01, **choice)
    policy = Policy(features=FEATURES, width=16, layers=1)
    with algorithms.running_algorithm(
        settings, train, EchoReader(), workers=0, seed=0
    ) as algorithm:
        policy.load(algorithms.policy_weights(algorithm))
        assert accuracy(policy, unseen) < 0.4
        for _ in range(100):
            algorithm.train()
        policy.load(algorithms.policy_weights(algorithm))
    assert accuracy(policy, unseen) > 0.9


def test_each_iteration_plays_whole_episodes_of_new_questions(ray_cluster, train):
    settings = SelectorSettings(sample_size=3, batch_size=32)
    with algorithms.running_algorithm(
        settings, train, EchoReader(), workers=0, seed=0
    ) as algorithm:
        episodes = algorithm.env_runner.sample() + algorithm.env_runner.sample()
    assert all(e.is_terminated and len(set(e.get_actions())) == 3 for e in episodes)
    assert len({episode.get_infos(0)["question_id"] for episode in episodes}) == len(episodes) == 64


def test_the_warm_start_learns_it_too(train, unseen):
    torch.manual_seed(0)
    policy = Policy(features=FEATURES, width=16, layers=1)
    warm_start(policy, train, SelectorSettings(warm_start=100, start="untrained"))
    assert accuracy(policy, unseen) > 0.9


def test_the_warm_start_ignores_evidence_labels(train):
    labelled = QuestionBank([replace(train.examples[0], evidence=((0, 5),))], SelectorSettings())
    np.testing.assert_allclose(target(labelled, 0), target(train, 0), atol=0.02)


def test_baselines():
    rewards = np.array([1.0, 0.0, 0.5, 0.5, 0.5])
    assert advantages(rewards).tolist() == [0.5, -0.5, 0, 0, 0]
    assert advantages(rewards, np.array(list("abbab"))) == pytest.approx(
        [0.25, -1 / 3, 1 / 6, -0.25, 1 / 6]
    )


def test_the_policy_gradient_is_the_one_worked_out_by_hand():
    """Three regions with probabilities 1/2, 1/4, 1/4. Rewards 1 and 0, so R - b is ±1/2.

    For picks 0 then 1, ∇log π = (1/2, -1/4, -1/4) + (0, 1/2, -1/2) = (1/2, 1/4, -3/4).
    For picks 2 then 0, ∇log π = (-1/2, -1/4, 3/4) + (1/3, -1/3, 0) = (-1/6, -7/12, 3/4).
    The loss's gradient is -(first/2 - second/2) / 2 = (-1/6, -5/24, 3/8).
    """
    episodes = [
        SingleAgentEpisode(
            observations=[0, 0, 0],
            infos=[{"question_id": "q"}] * 3,
            actions=picks,
            rewards=[0, reward],
            len_lookback_buffer=0,
        )
        for picks, reward in [([0, 1], 1), ([2, 0], 0)]
    ]
    gains = AddAdvantages(per_question=False)(batch={}, episodes=episodes)[Columns.ADVANTAGES]
    scores = torch.tensor([0.5, 0.25, 0.25]).log().requires_grad_()
    taken = torch.tensor([[0, 0, 0], [1, 0, 0], [0, 0, 0], [0, 0, 1]], dtype=torch.bool)
    ReinforceLearner.compute_loss_for_module(
        None,
        module_id=DEFAULT_MODULE_ID,
        config=ReinforceConfig(),
        batch={
            Columns.ACTIONS: torch.tensor([0, 1, 2, 0]),
            Columns.ADVANTAGES: torch.tensor(
                np.hstack([g for each in gains.values() for g in each])
            ),
            Columns.TERMINATEDS: torch.tensor([False, True, False, True]),
        },
        fwd_out={Columns.ACTION_DIST_INPUTS: scores.masked_fill(taken, -1e9)},
    ).backward()
    assert scores.grad.tolist() == pytest.approx([-1 / 6, -5 / 24, 3 / 8])
