"""The pointer-generator decoder (See et al. 2017), in both papers' forms."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from zoomqa.networks.attention import IMPOSSIBLE, AdditiveAttention
from zoomqa.networks.recurrent import Cell, run_rnn
from zoomqa.networks.vocabulary import PAD, UNKNOWN

_TINY = 1e-30
_FIRST_BONUS = 3.0


class Attended(NamedTuple):
    """Something to attend to. Shapes: (batch, elements, size) twice, and (batch, elements)."""

    states: Tensor
    keys: Tensor
    mask: Tensor

    @classmethod
    def of(cls, states: Tensor, mask: Tensor, attention: AdditiveAttention) -> "Attended":
        return cls(states, attention.keys(states), mask)

    def repeated(self, times: int) -> "Attended":
        return Attended(*(each.repeat_interleave(times, dim=0) for each in self))


@dataclass(frozen=True)
class Memory:
    """What an encoder leaves for the decoder."""

    source: Tensor  # The passage's ids in the lexicon. Shape: (batch, words).
    passage: Attended
    first_state: Tensor  # Shape: (batch, size).
    causes: Attended | None = None

    def repeated(self, times: int) -> "Memory":
        return Memory(
            self.source.repeat_interleave(times, dim=0),
            self.passage.repeated(times),
            self.first_state.repeat_interleave(times, dim=0),
            self.causes and self.causes.repeated(times),
        )


@dataclass(frozen=True)
class Prediction:
    """Of the next word, at each of some steps. Shapes: (batch, steps, ...)."""

    generated: Tensor  # log P_fv, over the target vocabulary: eq. 6.
    attention: Tensor  # γ, over the source's words: eq. 5.
    copy_logit: Tensor  # Of P_copy: eq. 7.

    def log_likelihood(self, targets: Tensor, source: Tensor) -> Tensor:
        """log P_ev(target), eq. 8, without building the distribution. Shape: (batch, steps).

        A word that can be neither generated nor copied counts as the unknown word.
        """
        is_target = targets.unsqueeze(-1) == source.unsqueeze(1)
        can_copy = is_target.any(dim=-1) & (self.copy_logit > IMPOSSIBLE)
        is_known = targets < self.generated.shape[-1]
        generated = self.generated.gather(-1, targets.where(is_known, UNKNOWN).unsqueeze(-1))
        generated = generated.squeeze(-1).masked_fill(can_copy & ~is_known, IMPOSSIBLE)
        copied = (self.attention * is_target).sum(dim=-1).clamp(min=_TINY).log()
        return torch.logaddexp(
            logsigmoid(-self.copy_logit) + generated, logsigmoid(self.copy_logit) + copied
        )

    def distribution(self, source: Tensor, lexicon_size: int) -> Tensor:
        """log P_ev at the last step. Shape: (batch, lexicon)."""
        copy = self.copy_logit[:, -1:].sigmoid()
        generated = (1 - copy) * self.generated[:, -1].exp()
        mixed = nn.functional.pad(generated, (0, lexicon_size - generated.shape[-1]))
        return mixed.scatter_add(-1, source, copy * self.attention[:, -1]).log()


class Continuation(nn.Module):
    """A bonus on the attention to each source word that follows the word just written.

    Without it, a few thousand questions don't teach a decoder to copy a whole phrase.
    """

    def __init__(self, queries: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(queries))
        self.bias = nn.Parameter(torch.tensor([_FIRST_BONUS]))

    def forward(self, queries: Tensor, written: Tensor, source: Tensor) -> Tensor:
        """Takes (batch, steps, queries), (batch, steps) and (batch, words)."""
        before = nn.functional.pad(source[:, :-1], (1, 0), value=PAD)
        follows = written.unsqueeze(-1) == before.unsqueeze(1)
        return (queries @ self.weight + self.bias).float().unsqueeze(-1) * follows


class PointerGenerator(nn.Module):
    """Its state has the shape (batch, 3, size): hidden, an LSTM's cell, and the fed output."""

    def __init__(
        self,
        *,
        inputs: int,
        size: int,
        target_size: int,
        cell: Cell = nn.GRU,
        copying: bool = True,
        input_feeding: bool = False,
        continuation: bool = False,
        cause_attention: AdditiveAttention | None = None,
    ) -> None:
        super().__init__()
        self._input_feeding = input_feeding
        self.rnn = cell(inputs + size * input_feeding, size, batch_first=True)
        self.cause_attention = cause_attention
        queries = size * (2 if cause_attention else 1)
        self.attention = AdditiveAttention(keys=size, queries=queries)
        self.continuation = Continuation(queries) if continuation else None
        self.combine = nn.Linear(2 * size, size)
        self.generate = nn.Linear(size, target_size)
        self.gate = nn.Linear(2 * size + inputs, 1) if copying else None

    def memory(self, source: Tensor, states: Tensor, first_state: Tensor) -> Memory:
        return Memory(source, Attended.of(states, source != PAD, self.attention), first_state)

    def begin(self, memory: Memory) -> Tensor:
        return nn.functional.pad(memory.first_state.unsqueeze(1), (0, 0, 0, 2))

    def forward(
        self, written: Tensor, inputs: Tensor, state: Tensor, memory: Memory
    ) -> tuple[Prediction, Tensor]:
        """Takes the previous words' ids, and their vectors, of shape (batch, steps, inputs)."""
        # Input feeding makes each step wait for the attention of the one before it.
        parts, at_once = [], 1 if self._input_feeding else inputs.shape[1]
        for ids, vectors in zip(written.split(at_once, 1), inputs.split(at_once, 1), strict=True):
            *part, state = self._advance(ids, vectors, state, memory)
            parts.append(part)
        both, attention, outputs = (torch.cat(each, dim=1) for each in zip(*parts, strict=True))
        copy_logit = attention.new_full(attention.shape[:2], IMPOSSIBLE)
        if self.gate:
            copy_logit = self.gate(torch.cat([both, inputs], dim=-1)).squeeze(-1).float()
        generated = self.generate(outputs).float().log_softmax(dim=-1)
        return Prediction(generated, attention, copy_logit), state

    def _advance(
        self, written: Tensor, inputs: Tensor, state: Tensor, memory: Memory
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        hidden, cell, fed = state.transpose(0, 1).contiguous().split(1)
        if self._input_feeding:
            inputs = torch.cat([inputs, fed.transpose(0, 1)], dim=-1)
        if isinstance(self.rnn, nn.LSTM):
            states, (hidden, cell) = run_rnn(self.rnn, inputs, hidden, cell)
        else:
            states, hidden = run_rnn(self.rnn, inputs, hidden)
        queries = states
        if self.cause_attention and memory.causes:  # QryAttn: Iida et al., eq. 12 to 14.
            weights = self.cause_attention(states, memory.causes.keys, memory.causes.mask)
            queries = torch.cat([states, weights @ memory.causes.states], dim=-1)
        bonus = self.continuation(queries, written, memory.source) if self.continuation else 0
        attention = self.attention(queries, memory.passage.keys, memory.passage.mask, bonus)
        both = torch.cat([states, attention @ memory.passage.states], dim=-1)
        outputs = self.combine(both)
        if self._input_feeding:  # Luong's attentional state. ConZNet's eq. 6 has no tanh.
            outputs = outputs.tanh()
        return both, attention, outputs, torch.stack([hidden[0], cell[0], outputs[:, -1]], dim=1)
