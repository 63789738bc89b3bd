"""Beam search over a batch. A beam of one is greedy."""

from collections.abc import Callable

import torch
from torch import Tensor

from zoomqa.networks.vocabulary import END, PAD, START, UNKNOWN

# Takes each beam's last word and state. Gives the next word's log-probabilities, the word that
# would stand in for an unknown one, and the next state.
Advance = Callable[[Tensor, Tensor], tuple[Tensor, Tensor, Tensor]]


def beam_search(
    advance: Advance, state: Tensor, *, beams: int, max_words: int, block_trigrams: bool = False
) -> tuple[Tensor, Tensor]:
    """`state` has `beams` rows for each question.

    Returns the best beam's words, padded, and their mean log-probability.
    """
    batch, device = len(state) // beams, state.device
    first_rows = beams * torch.arange(batch, device=device)
    words = torch.full((batch * beams, 1), START, device=device)
    scores = torch.zeros(batch, beams, device=device)
    scores[:, 1:] = -torch.inf  # The beams begin alike, so only one of them may branch.
    ended = torch.zeros(batch * beams, dtype=torch.bool, device=device)
    for step in range(max_words):
        options, stand_ins, state = advance(words[:, -1], state)
        options[:, [PAD, START] if step else [PAD, START, END]] = -torch.inf
        if block_trigrams:
            _block_trigrams(options, words)
        options[ended] = -torch.inf
        options[ended, PAD] = 0  # A finished beam goes on with padding, at no cost.
        scores, best = (scores.view(-1, 1) + options).view(batch, -1).topk(beams)
        parents = (first_rows[:, None] + best // options.shape[1]).ravel()
        chosen = (best % options.shape[1]).ravel()
        chosen = torch.where(chosen == UNKNOWN, stand_ins[parents], chosen)
        words, state = torch.cat([words[parents], chosen[:, None]], dim=1), state[parents]
        ended = ended[parents] | (chosen == END) | scores.ravel().isinf()
        if ended.all():
            break
    words = words[:, 1:]
    means, best = (scores / (words != PAD).sum(dim=1).view(batch, beams)).max(dim=1)
    return words[first_rows + best], means


def _block_trigrams(options: Tensor, words: Tensor) -> None:
    """Rules out each word that has followed the last two before (Paulus et al. 2018)."""
    same = (words[:, :-2] == words[:, -2:-1]) & (words[:, 1:-1] == words[:, -1:])
    rows, places = same.nonzero(as_tuple=True)
    options[rows, words[rows, places + 2]] = -torch.inf
