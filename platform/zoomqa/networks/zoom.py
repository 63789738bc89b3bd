"""ConZNet's context zoom layer (section 2.2), and drawing regions from it."""

import torch
from torch import Tensor, nn

from zoomqa.networks.attention import IMPOSSIBLE, SelfAttention
from zoomqa.networks.recurrent import BiRNN

_LENGTH_GROUPS = 4


class ZoomLayer(nn.Module):
    def __init__(self, *, rnn: BiRNN, attention: SelfAttention | None) -> None:
        super().__init__()
        self.rnn, self.attention = rnn, attention
        self.state = nn.Linear(attention.size if attention else rnn.size, rnn.size)
        # Eq. 3 takes the softmax of the tanh itself, which could never be far from uniform.
        self.score = nn.Linear(rnn.size, 1, bias=False)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """Takes (batch, words, size), and each region's length, with zero for padding.

        Returns logits of shape (batch, regions).
        """
        regions = self._region_vectors(words, lengths)
        if self.attention:
            regions = self.attention(regions, lengths > 0)
        logits = self.score(self.state(regions).tanh()).squeeze(-1).float()
        return logits.masked_fill(lengths == 0, IMPOSSIBLE)

    def _region_vectors(self, words: Tensor, lengths: Tensor) -> Tensor:
        """z_k, from the last states of a BiGRU over each region alone."""
        batch, width, _ = words.shape
        rows = torch.arange(batch, device=words.device)[:, None]
        starts, sizes = (width * rows + lengths.cumsum(dim=1) - lengths).ravel(), lengths.ravel()
        order = sizes.argsort(stable=True)[(sizes == 0).sum() :]
        vectors = []
        for group in order.chunk(_LENGTH_GROUPS):  # Or most of the work would go into padding.
            places = torch.arange(int(sizes[group[-1]]), device=words.device)
            mask = places < sizes[group, None]
            ids = starts[group, None] + places * mask
            vectors.append(self.rnn(nn.functional.embedding(ids, words.flatten(0, 1)), mask)[1])
        empty = vectors[0].new_zeros(len(sizes), self.rnn.size)
        return empty.index_copy(0, order, torch.cat(vectors)).unflatten(0, lengths.shape)


def draw(logits: Tensor, noise: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Draws without replacement, given Gumbel `noise`. Shapes: (batch, count).

    Returns the picks, and the log-probability of each among the regions that were left. Picks
    past the end of a short document are padding, and have zero.
    """
    picks = (logits.detach() + noise).topk(min(count, logits.shape[1])).indices
    picked = nn.functional.one_hot(picks, logits.shape[1])
    left = logits.unsqueeze(1).masked_fill((picked.cumsum(dim=1) - picked) > 0, IMPOSSIBLE)
    log_probabilities = left.log_softmax(dim=-1).gather(-1, picks.unsqueeze(-1)).squeeze(-1)
    return picks, log_probabilities * (logits.gather(1, picks) > IMPOSSIBLE / 2)
