"""The answer follows the sentence that matches the question, so BM25 finds it only by luck."""

import random
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
import torch
from ray.rllib.core import DEFAULT_MODULE_ID
from ray.rllib.core.columns import Columns
from ray.rllib.env.single_agent_episode import SingleAgentEpisode

from support import FEATURES, EchoReader, scored_by
from zoomqa import Document
from zoomqa.data.examples import Example, queries_of
from zoomqa.selectors.picker import action_logits, pick
from zoomqa.settings import SelectorSettings
from zoomqa.training.reinforce import advantages
from zoomqa_envs.picker import Picker
from zoomqa_envs.questions import QuestionBank, ShortlistBank
from zoomqa_envs.rllib import algorithms
from zoomqa_envs.rllib.reinforce import AddAdvantages, ReinforceConfig, ReinforceLearner
from zoomqa_envs.scorer import Scorer
from zoomqa_envs.trainer import first_weights, selector_with
from zoomqa_envs.warm_start import target, warm_picker, warm_scorer

ANIMALS = ["fox", "hen", "owl", "pig", "cow", "elk", "ram", "bee"]
REASONS = ["Rain fell", "Bells rang", "Smoke rose", "Ice broke", "Wind blew", "Night came"]
UNTRAINED = SelectorSettings(start="untrained")
MOST_UPDATES = 200


def make_examples(seed, size):
    generator, examples = random.Random(seed), []
    for number in range(size):
        pairs = list(zip(generator.sample(ANIMALS, 4), generator.sample(REASONS, 4), strict=True))
        text = " ".join(f"The {animal} left. {reason}." for animal, reason in pairs)
        animal, reason = generator.choice(pairs)
        document = Document(str(number), text)
        examples.append(Example(str(number), f"Why is the {animal} gone?", document, (reason,)))
    return examples


@pytest.fixture(scope="module")
def train():
    return QuestionBank(make_examples(seed=0, size=64), UNTRAINED)


@pytest.fixture(scope="module")
def shortlists():
    """To train on, and unseen. The scorer is BM25."""
    policy = selector_with(first_weights(UNTRAINED), UNTRAINED, {})
    sets = make_examples(seed=0, size=48), make_examples(seed=1, size=16)
    return [ShortlistBank(each, queries_of(each), policy) for each in sets]


def blank_picker():
    """Without its usual trust in the encoders, which is so wrong here that it would not explore."""
    torch.manual_seed(0)
    picker = Picker(layers=1)
    picker.set_price(0.03)
    torch.nn.init.zeros_(picker.linear)
    return picker


def outcome(weights, bank):
    """How often the picks hold the answer, and how many they are."""
    picks = [pick(weights, shortlist, most=3) for shortlist in bank.shortlists]
    found = fmean(bank.reward("recall", n).score(each) for n, each in enumerate(picks))
    return found, fmean(map(len, picks))


@pytest.mark.parametrize(
    "choice",
    [{}, {"baseline": "minibatch", "reward": "rouge", "word_price": 0}, {"algorithm": "ppo"}],
    ids=str,
)
def test_reward_alone_teaches_what_to_pick_and_when_to_stop(ray_cluster, shortlists, choice):
    (train, unseen), picker = shortlists, blank_picker()
    options = {"sample_size": 3, "batch_size": 96, "learning_rate": 0.02, "word_price": 0.05}
    settings = UNTRAINED.with_changes(**options | choice)
    assert outcome(picker.weights(), unseen)[0] < 0.7
    with algorithms.running_algorithm(
        settings, train, EchoReader(), workers=0, seed=0
    ) as algorithm:
        algorithms.start(algorithm, picker.weights(), Path("no checkpoint"))
        for _ in range(MOST_UPDATES):  # How many it needs depends on the luck of its draws.
            algorithm.train()
            found, picks = outcome(algorithms.picker_weights(algorithm), unseen)
            if found > 0.9 and picks < 1.5:
                break
    assert found > 0.9
    assert picks < 1.5


def test_each_iteration_plays_whole_episodes_of_new_questions(ray_cluster, shortlists):
    settings = UNTRAINED.with_changes(sample_size=3, batch_size=48, draws=2)
    with algorithms.running_algorithm(settings, shortlists[0], "", workers=0, seed=0) as algorithm:
        algorithms.start(algorithm, blank_picker().weights(), Path("no checkpoint"))
        episodes = algorithm.env_runner.sample() + algorithm.env_runner.sample()
    stop = 8
    assert all(e.is_terminated and (len(e) == 3 or e.get_actions(-1) == stop) for e in episodes)
    assert {len(episode) for episode in episodes} == {2, 3}
    questions = [episode.get_infos(0)["question_id"] for episode in episodes]
    assert questions[::2] == questions[1::2]
    assert len(set(questions)) == 48


def test_the_scorers_warm_start_learns_it_too(train):
    torch.manual_seed(0)
    scorer = Scorer(features=FEATURES, width=16, layers=1)
    warm_scorer(scorer, train, UNTRAINED.with_changes(warm_start=100))
    unseen = QuestionBank(make_examples(seed=1, size=32), UNTRAINED)
    best = (np.argsort(-scored_by(scorer, unseen.features(n)))[:2] for n in range(len(unseen)))
    rows = zip(unseen.examples, unseen.regions, best, strict=True)
    assert fmean(any(e.answers[0] in own[n].text for n in two) for e, own, two in rows) > 0.9


def test_and_so_does_the_pickers(shortlists):
    torch.manual_seed(0)
    (train, unseen), picker = shortlists, Picker(layers=1)
    picker.set_price(0.1)
    warm_picker(picker, train, UNTRAINED.with_changes(warm_start=60))
    found, picks = outcome(picker.weights(), unseen)
    assert found > 0.9
    assert picks < 1.5


def test_the_picker_is_the_same_in_numpy_and_in_torch(shortlists):
    torch.manual_seed(0)
    picker, features = Picker(layers=2), shortlists[0].features(0, [1, 4])[None]
    for parameter in picker.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    masks = np.array([[1] * 7 + [0]], bool), np.array([[0, 1, 0, 0, 1, 0, 0, 0]], bool)
    in_torch = picker(*map(torch.tensor, (features, *masks))).detach().numpy()
    np.testing.assert_allclose(action_logits(picker.weights(), features, *masks), in_torch, 1e-3)
    assert (in_torch[0] < -1e6).tolist() == [0, 1, 0, 0, 1, 0, 0, 1, 0]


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
