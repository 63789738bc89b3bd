"""Answers drawn from a seq2seq model, for it to learn from."""

from typing import Any

import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

IGNORED = -100  # The label that cross-entropy skips.


@torch.no_grad()
def greedy_and_drawn(
    model: Any, states: Tensor, mask: Tensor, *, draws: int, most_tokens: int
) -> Tensor:
    """Labels for each input: its greedy answer first. Shape: (inputs, 1 + draws, tokens).

    `generate` would take every answer as far as the longest, and project each one's input anew.
    """
    config, device = model.generation_config, states.device
    ends, cache = torch.tensor(config.eos_token_id, device=device), None
    labels = torch.full((len(states) * (1 + draws), most_tokens), IGNORED, device=device)
    live = torch.arange(len(labels), device=device)
    rows = live // (1 + draws)  # Each answer's input. The first step has one row for each input.
    tokens = torch.full((len(states),), config.decoder_start_token_id, device=device)
    for step in range(most_tokens):
        output = model(
            encoder_outputs=BaseModelOutput(states),
            attention_mask=mask,
            decoder_input_ids=tokens[:, None],
            cache=cache,
            use_cache=True,
        )
        logits, cache = output.logits[:, -1].float(), output.cache
        logits = logits if step else logits[rows]
        drawn = torch.multinomial(logits.softmax(dim=-1), 1)[:, 0]
        labels[live, step] = tokens = torch.where(live % (1 + draws) == 0, logits.argmax(-1), drawn)
        going = ~torch.isin(tokens, ends)
        if not going.any():
            break
        if not step or not going.all():
            kept = going.nonzero()[:, 0] if step else rows[going]
            cache.batch_select_indices(kept)
            states, mask, live, tokens = states[kept], mask[kept], live[going], tokens[going]
    return labels[:, : step + 1].unflatten(0, (-1, 1 + draws))
