"""The picker, and the algorithm that trains it."""

import random
from itertools import permutations
from statistics import fmean

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax

from support import FEATURES, EchoReader
from zoomqa import Document, Reader, Reading
from zoomqa.data.examples import Example
from zoomqa.selectors.picking import Shortlist, adjustment, pick
from zoomqa.settings import SelectorSettings
from zoomqa_envs.picker import MEMBERS, Picker
from zoomqa_envs.policy import Policy
from zoomqa_envs.questions import QuestionBank
from zoomqa_envs.replay import Replay, leave_one_out
from zoomqa_envs.task import Task

ANIMALS = ["fox", "hen", "owl", "pig", "cow", "elk"]
REASONS = ["Rain fell", "Bells rang", "Smoke rose", "Ice broke", "Wind blew", "Night came"]


class NeedsBoth(Reader):
    """Knows the reason only if it is given together with the sentence about the animal."""

    def read(self, questions, contexts):
        pairs = zip(questions, contexts, strict=True)
        rests = (text.partition(f"The {asked.split()[3]} left. ")[2] for asked, text in pairs)
        return [Reading(rest.partition(".")[0]) for rest in rests]


def make_bank(seed, size):
    chance, examples = random.Random(seed), []
    for number in range(size):
        pairs = list(zip(chance.sample(ANIMALS, 4), chance.sample(REASONS, 4), strict=True))
        document = Document(str(number), " ".join(f"The {a} left. {r}." for a, r in pairs))
        animal, reason = chance.choice(pairs)
        examples.append(Example(str(number), f"Why is the {animal} gone?", document, (reason,)))
    bank = QuestionBank(examples, SelectorSettings())
    bank.prepare()
    return bank


@pytest.fixture(scope="module")
def bank():
    return make_bank(seed=0, size=24)


def bm25():
    return Policy(features=FEATURES, width=4, layers=0)


def shortlist(bank, question):
    return Shortlist.of(bank.seen(question), bank.ranking(question, bm25().probabilities))


def test_a_selections_probability_is_the_sum_over_the_orders_of_its_picks(bank):
    torch.manual_seed(0)
    picker, regions = Picker(), shortlist(bank, 0)
    for name in ("pick_out", "stop_out"):
        torch.nn.init.normal_(picker.layers[name])
    weights = picker.weights()

    def stopping(picked):
        choices = regions.choices(picked)
        logit = choices.stop_prior + adjustment(weights, "stop", choices.stop)
        return expit(logit)[0] if picked.any() else 0

    def probability(order):
        picked, product = np.zeros((1, 8), bool), 1.0
        for region in order:
            choices = regions.choices(picked)
            logits = choices.pick_prior + adjustment(weights, "pick", choices.picks)
            product *= (1 - stopping(picked)) * softmax(np.where(picked, -np.inf, logits)[0])[
                region
            ]
            picked[0, region] = True
        return product * stopping(picked)

    (ends,), _ = picker([regions], most=4)
    assert ends.sum().item() == pytest.approx(1, abs=1e-5)
    assert ends[(MEMBERS.sum(axis=1) > 4) | ~MEMBERS.any(axis=1)].sum() == 0
    expected = sum(map(probability, permutations([0, 2, 3])))
    assert ends[0b1101].item() == pytest.approx(expected, rel=1e-3)


def test_a_short_document_is_never_picked_past_its_end():
    example = Example("1", "Who ran?", Document("d", "Tom ran. Rain fell. Tom ran."), ("Tom",))
    regions = shortlist(QuestionBank([example], SelectorSettings()), 0)
    (ends,), _ = Picker()([regions], most=6)
    assert ends[:4].sum().item() == pytest.approx(1, abs=1e-5)


def test_it_learns_to_take_what_follows_its_first_pick_and_then_to_stop(bank):
    torch.manual_seed(0)
    settings = SelectorSettings(algorithm="replay", learning_rate=0.03, restraint=0.0005)
    picker, unseen = Picker(), make_bank(seed=1, size=16)

    def outcome():
        picks = [pick(picker.weights(), shortlist(unseen, q), 5) for q in range(len(unseen))]
        texts = [[unseen.regions[q][p].text for p in own] for q, own in enumerate(picks)]
        right = (f"{e.answers[0]}." in own for e, own in zip(unseen.examples, texts, strict=True))
        return fmean(right), fmean(map(len, picks))

    assert outcome()[0] < 0.3
    task = Task(bank, reader=NeedsBoth(), word_price=0.02)
    replay = Replay(task, bm25(), picker, settings)
    for _ in range(12):
        replay.round(96)
    assert outcome() == (1, 2)


def test_no_selection_is_read_twice_even_after_a_checkpoint(bank, tmp_path):
    reader, settings = EchoReader(), SelectorSettings(algorithm="replay")
    one = bank.narrowed([0], 1)
    first, second = (Replay(Task(one, reader=reader), bm25(), Picker(), settings) for _ in "12")
    first.round(24)
    first.save(tmp_path / "checkpoint")
    second.restore(tmp_path / "checkpoint")
    second.round(24)
    contexts = [context for call in reader.calls for context in call]
    assert 40 < len(set(contexts)) == len(contexts) <= 48


def test_each_reward_is_compared_with_the_mean_of_the_others():
    assert leave_one_out(np.array([1.0, 0.0, 0.5])).tolist() == [0.75, -0.75, 0]
