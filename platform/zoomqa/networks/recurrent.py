"""A bidirectional RNN that padding doesn't disturb."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

Cell = type[nn.GRU] | type[nn.LSTM]


def run_rnn(rnn: nn.Module, inputs: Tensor, *state: Tensor) -> Any:
    """In float32 on a GPU: autocast can give cuDNN's RNNs float16, even when asked for bfloat16."""
    if not inputs.is_cuda:
        return rnn(inputs, _packed(state))
    with torch.autocast("cuda", enabled=False):
        return rnn(inputs.float(), _packed([part.float() for part in state]))


def _packed(state: Sequence[Tensor]) -> Tensor | tuple[Tensor, ...] | None:
    return state[0] if len(state) == 1 else tuple(state) or None


class BiRNN(nn.Module):
    """Reverses each sequence within its own length, instead of packing.

    On a CPU the gradient of a packed sequence takes time that grows with its length squared.
    """

    def __init__(
        self, inputs: int, hidden: int, *, layers: int = 1, cell: Cell = nn.GRU, dropout: float = 0
    ) -> None:
        super().__init__()
        self.size = 2 * hidden
        sizes = [inputs] + [self.size] * (layers - 1)
        self.forwards = nn.ModuleList(cell(size, hidden, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(cell(size, hidden, batch_first=True) for size in sizes)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Takes (batch, words, inputs), and a mask that is true up to each sequence's end.

        Returns each word's state, zero for padding, and the last state of both directions.
        """
        batch, words = mask.shape
        last = (mask.sum(dim=1) - 1).clamp(min=0)
        rows, places = (torch.arange(size, device=mask.device) for size in (batch, words))
        mirror = (torch.where(mask, last[:, None] - places, places) + words * rows[:, None]).ravel()

        def reverse(sequences: Tensor) -> Tensor:
            return sequences.flatten(0, 1).index_select(0, mirror).unflatten(0, (batch, words))

        for forward, backward in zip(self.forwards, self.backwards, strict=True):
            ahead = run_rnn(forward, states)[0]
            behind = reverse(run_rnn(backward, reverse(states))[0])
            states = self.dropout(torch.cat([ahead, behind], dim=-1))
        return states * mask.unsqueeze(-1), torch.cat([ahead[rows, last], behind[:, 0]], dim=-1)
