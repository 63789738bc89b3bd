"""Tri-linear and additive attention."""

import torch
from torch import Tensor, nn

# Not minus infinity, which would give NaN where everything is masked.
IMPOSSIBLE = -1e9


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Over the last dimension. Where there is nothing to attend to, every weight is zero."""
    return scores.masked_fill(~mask, IMPOSSIBLE).softmax(dim=-1) * mask


class Trilinear(nn.Module):
    """a_ij = w_d·d_i + w_q·q_j + w_dq·(d_i ⊙ q_j): ConZNet's eq. 1."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(nn.init.xavier_uniform_(torch.empty(3, size)))

    def forward(self, document: Tensor, question: Tensor) -> Tensor:
        """Shape: (batch, document words, question words)."""
        w_d, w_q, w_dq = self.weights
        products = (document * w_dq + w_q) @ question.transpose(1, 2)
        return products + (document @ w_d).unsqueeze(-1)


class CoAttention(nn.Module):
    """Gives each word of the document [d; d̃; d ⊙ d̃; d̃ ⊙ q̃] (ConZNet, section 2.1)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = 4 * size
        self.score = Trilinear(size)

    def forward(
        self, document: Tensor, mask: Tensor, question: Tensor, question_mask: Tensor
    ) -> Tensor:
        scores = self.score(document, question).masked_fill(~question_mask[:, None], IMPOSSIBLE)
        attended = scores.softmax(dim=-1) @ question
        summary = masked_softmax(scores.max(dim=-1).values, mask).unsqueeze(1) @ document
        return torch.cat([document, attended, document * attended, attended * summary], dim=-1)


class SelfAttention(nn.Module):
    """Co-attention of a sequence with itself, in which no element sees itself (section 2.2)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = 3 * size
        self.score = Trilinear(size)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        others = ~torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)
        attended = masked_softmax(self.score(states, states), mask[:, None] & others) @ states
        return torch.cat([states, attended, states * attended], dim=-1)


class AdditiveAttention(nn.Module):
    """o_i = v·tanh(W_e e_i + W_h h + b): ConZNet's eq. 4, and Iida et al.'s eq. 12."""

    def __init__(self, *, keys: int, queries: int) -> None:
        super().__init__()
        self.keys = nn.Linear(keys, keys, bias=False)  # The caller applies it, once for all steps.
        self.queries = nn.Linear(queries, keys)
        self.v = nn.Linear(keys, 1, bias=False)

    def forward(
        self, queries: Tensor, keys: Tensor, mask: Tensor, bonus: Tensor | int = 0
    ) -> Tensor:
        """Takes (batch, steps, queries) and (batch, words, keys). Gives (batch, steps, words)."""
        scores = self.v((keys.unsqueeze(1) + self.queries(queries).unsqueeze(2)).tanh_())
        return masked_softmax(scores.squeeze(-1).float() + bonus, mask.unsqueeze(1))
