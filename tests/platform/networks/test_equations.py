"""Values worked out by hand from the papers' equations."""

from math import exp, log, tanh

import pytest
import torch
from torch import tensor

from zoomqa.networks.attention import AdditiveAttention, CoAttention, SelfAttention, Trilinear
from zoomqa.networks.decoder import Continuation, Prediction
from zoomqa.networks.knowledge import KeyValueMemory, StackedCNN, tagging_loss
from zoomqa.networks.search import beam_search
from zoomqa.networks.vocabulary import END, START, UNKNOWN
from zoomqa.networks.zoom import draw
from zoomqa.training.reinforce import reinforce_loss

close = torch.testing.assert_close


def everything(size):
    return torch.ones(1, size, dtype=torch.bool)


def test_trilinear_attention():
    score = Trilinear(2)
    score.load_state_dict({"weights": tensor([[1.0, 0], [0, 2], [3, 1]])})
    # 1·1 + 2·4 + (3·1·3 + 1·2·4)
    assert score(tensor([[[1.0, 2]]]), tensor([[[3.0, 4]]])).item() == 26


def test_co_attention():
    attention = CoAttention(1)
    attention.load_state_dict({"score.weights": tensor([[0.0], [0], [log(2)]])})
    document, question = tensor([[[1.0], [2]]]), tensor([[[0.0], [1]]])
    # exp(a) is [[1, 2], [1, 4]], so d̃ = (2/3, 4/5) and q̃ = (2·1 + 4·2) / 6.
    expected = [[d, a, d * a, a * 10 / 6] for d, a in ((1, 2 / 3), (2, 4 / 5))]
    close(attention(document, everything(2), question, everything(2)), tensor([expected]))


def test_a_region_attends_to_the_others_and_not_to_itself():
    attention = SelfAttention(1)
    attention.load_state_dict({"score.weights": torch.zeros(3, 1)})
    states = attention(tensor([[[1.0], [2], [6]]]), everything(3))
    close(states[0], tensor([[1.0, 4, 4], [2, 3.5, 7], [6, 1.5, 9]]))


def test_additive_attention():
    attention = AdditiveAttention(keys=1, queries=1)
    weights = {"keys.weight": [[2.0]], "queries.weight": [[1.0]], "queries.bias": [0.5]}
    attention.load_state_dict({n: tensor(w) for n, w in (weights | {"v.weight": [[3.0]]}).items()})
    keys = attention.keys(tensor([[[0.0], [1], [9]]]))
    first, second = exp(3 * tanh(0 - 1 + 0.5)), exp(3 * tanh(2 - 1 + 0.5))
    found = attention(tensor([[[-1.0]]]), keys, tensor([[True, True, False]]))
    close(found, tensor([[[first, second, 0]]]) / (first + second))


def test_the_copy_mixture():
    """The vocabulary ends at word 4. P_copy is 1/4, and the source is words 4, 5, 4."""
    generated, source = tensor([[[0, 0.1, 0, 0.3, 0.6]]]).log(), tensor([[4, 5, 4]])
    prediction = Prediction(generated, tensor([[[0.2, 0.5, 0.3]]]), tensor([[log(1 / 3)]]))
    expected = {3: 0.75 * 0.3, 4: 0.75 * 0.6 + 0.25 * 0.5, 5: 0.25 * 0.5}
    for word, probability in (expected | {6: 0.75 * 0.1}).items():  # 6 counts as unknown.
        close(prediction.log_likelihood(tensor([[word]]), source).exp(), tensor([[probability]]))
    close(prediction.distribution(source, 7).exp()[0], tensor([0, 0.075, 0, *expected.values(), 0]))


def test_the_tagging_loss():
    tags = tensor([[[0.2, 0.8], [0.6, 0.4], [0.5, 0.5]]]).log()
    loss = tagging_loss(tags, tensor([[True, False, False]]), tensor([[1, 1, 0]]), alpha=0.9)
    assert loss.item() == pytest.approx(-0.9 * log(0.8) - 0.1 * log(0.6))


def test_the_policy_loss_of_an_ordered_draw_without_replacement():
    picks, log_probabilities = draw(tensor([[0.5, 0.3, 0.2]]).log(), tensor([[0.0, 9, 5]]), 2)
    assert picks.tolist() == [[1, 2]]
    loss = reinforce_loss(log_probabilities, tensor([[0.25]]), episodes=1)
    assert loss.item() == pytest.approx(-0.25 * log(0.3 * 0.2 / 0.7))


def test_one_hop_of_the_key_value_memory():
    memory = KeyValueMemory(1, hops=1)
    weights = {"project.weight": [[1.0]], "hops.0.weight": [[2.0]], "emphasis": [10.0]}
    weights |= {"gate.weight": [[1.0]], "gate.bias": [-4.0]}
    memory.load_state_dict({name: tensor(value) for name, value in weights.items()})
    effects, causes = tensor([[[0.0], [log(3)]]]), tensor([[[4.0], [0]]])
    # The query is 1, the relevances 1/4 and 3/4, and the gate sigmoid(2·(1 + 1) - 4) = 1/2.
    found = memory(tensor([[[0.5]]]), tensor([[0.5]]), effects, causes, everything(2))
    assert found.item() == pytest.approx(5.5)


@pytest.mark.parametrize("gated", [False, True])
@pytest.mark.parametrize("layers", [1, 2, 3, 4])
def test_the_receptive_field(layers, gated):
    torch.manual_seed(0)
    words = torch.randn(1, 41, 4, requires_grad=True)
    StackedCNN(4, layers=layers, gated=gated)(words, everything(41))[0, 20, 1].backward()
    assert words.grad[0].abs().sum(dim=-1).count_nonzero() == 2 ** (layers + 1) - 1


def search(table, beams, **options):
    def advance(last, state):
        rows = [[table.get(word, {}).get(n, 0.0) for n in range(8)] for word in last.tolist()]
        return tensor(rows).log(), torch.full_like(last, 7), state

    words, score = beam_search(advance, torch.zeros(beams, 1), beams=beams, max_words=5, **options)
    return words[0].tolist(), score.item()


def test_a_beam_finds_what_greedy_search_misses():
    table = {START: {4: 0.6, 5: 0.4}, 4: {END: 0.5, 6: 0.3}, 5: {END: 1.0}}
    assert search(table, 1) == ([4, END], pytest.approx(log(0.3) / 2))
    assert search(table, 2) == ([5, END], pytest.approx(log(0.4) / 2))


def test_an_unknown_word_is_replaced_by_the_one_attended_to():
    assert search({START: {UNKNOWN: 1.0}, 7: {END: 1.0}}, 1)[0] == [7, END]


def test_no_trigram_is_written_twice():
    table = {START: {4: 1.0}, 4: {5: 0.9, END: 0.1}, 5: {4: 0.9, 6: 0.1}}
    assert search(table, 1)[0] == [4, 5, 4, 5, 4]
    assert search(table, 1, block_trigrams=True)[0] == [4, 5, 4, 5, 6]


def test_the_bonus_goes_to_each_word_that_follows_the_one_just_written():
    bonus = Continuation(2)(torch.ones(1, 2, 2), tensor([[START, 5]]), tensor([[5, 6, 7, 5, 4]]))
    assert bonus.tolist() == [[[0, 0, 0, 0, 0], [0, 3, 0, 0, 3]]]
