"""The ways in which Iida et al. bring the question and causal knowledge to a passage's words."""

import torch
from torch import Tensor, nn

from zoomqa.networks.attention import masked_softmax

_LABEL_SIZE = 32


class IshidaLabels(nn.Module):
    """x = tanh(W_q [w; q]): eq. 1."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.question = nn.Embedding(2, _LABEL_SIZE)
        self.project = nn.Linear(size + _LABEL_SIZE, size, bias=False)

    def forward(self, words: Tensor, in_question: Tensor, in_cause: Tensor) -> Tensor:
        return self.project(torch.cat([words, self.question(in_question)], dim=-1)).tanh()


class AddedLabels(nn.Module):
    """x = w + q + c: eq. 4."""

    def __init__(self, size: int, *, causes: bool) -> None:
        super().__init__()
        self.question = nn.Embedding(2, size)
        self.cause = nn.Embedding(2, size) if causes else None
        for labels in self.parameters():  # At unit variance they would drown the words.
            nn.init.normal_(labels, std=0.2)

    def forward(self, words: Tensor, in_question: Tensor, in_cause: Tensor) -> Tensor:
        return words + self.question(in_question) + (self.cause(in_cause) if self.cause else 0)


class StackedCNN(nn.Module):
    """How likely each word is to be in the answer: eq. 5 to 7."""

    def __init__(self, size: int, *, layers: int, gated: bool) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv1d(size, size * (1 + gated), kernel_size=3, dilation=2**n, padding=2**n)
            for n in range(layers)
        )
        self.activation = nn.GLU(dim=1) if gated else nn.Identity()
        self.classify = nn.Linear(size, 2)
        self.emphasis = nn.Parameter(0.5 * torch.randn(size))  # u_x, of eq. 9.

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """log p_s. Shape: (batch, words, 2)."""
        # Padding is zeroed at every layer, so that it looks like the edge of the passage.
        features = inputs.transpose(1, 2) * mask.unsqueeze(1)
        for convolution in self.convolutions:
            features = (self.activation(convolution(features)) + features) * mask.unsqueeze(1)
        return self.classify(features.transpose(1, 2)).float().log_softmax(dim=-1)


def tagging_loss(tags: Tensor, in_answer: Tensor, mask: Tensor, *, alpha: float) -> Tensor:
    """L_C, of eq. 8, from the CNN's log-probabilities. Shape: (batch,)."""
    weighted = torch.where(in_answer, alpha * tags[..., 1], (1 - alpha) * tags[..., 0])
    return -(weighted * mask).sum(dim=1)


class KeyValueMemory(nn.Module):
    """KVMemNN, with effects as keys and causes as values: eq. 18 to 23."""

    def __init__(self, size: int, *, hops: int) -> None:
        super().__init__()
        self.project = nn.Linear(size, size, bias=False)  # A.
        self.hops = nn.ModuleList(nn.Linear(size, size, bias=False) for _ in range(hops))  # R_h.
        self.gate = nn.Linear(size, 1)
        self.emphasis = nn.Parameter(0.5 * torch.randn(size))  # u_1.

    def forward(
        self, inputs: Tensor, question: Tensor, effects: Tensor, causes: Tensor, mask: Tensor
    ) -> Tensor:
        """`question`, `effects` and `causes` are sums of word vectors. `mask` marks relations."""
        queries = self.project(question.unsqueeze(1) + inputs)  # Shape: (batch, words, size).
        keys, values = self.project(effects), self.project(causes)
        for hop in self.hops:
            relevance = masked_softmax(queries @ keys.transpose(1, 2), mask.unsqueeze(1))
            queries = hop(queries + relevance @ values)
        return inputs + self.gate(queries).sigmoid() * self.emphasis
