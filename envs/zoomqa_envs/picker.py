"""The picker in torch, for training. `selectors.picking` runs its weights without torch."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from zoomqa.selectors.picking import PICK_SIZE, PREFIX, SHORTLIST, STOP_SIZE, Shortlist, adjustment
from zoomqa_envs.policy import MASKED_LOGIT

_WIDTH = 16
# A selection is a number, whose bits say which of the shortlist it holds.
BITS = 1 << np.arange(SHORTLIST)
MEMBERS = (np.arange(2**SHORTLIST)[:, None] & BITS) > 0  # Shape: (selections, shortlist).


class Picker(nn.Module):
    """Untrained, it picks by the policy's probabilities, and stops once it holds most of them."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ParameterDict()
        for name, size in (("pick", PICK_SIZE), ("stop", STOP_SIZE)):
            self.layers[f"{name}_in"] = torch.randn(size, _WIDTH) / size**0.5
            self.layers[f"{name}_bias"] = torch.full((_WIDTH,), 0.1)
            self.layers[f"{name}_out"] = torch.zeros(_WIDTH)

    def forward(self, shortlists: Sequence[Shortlist], most: int) -> tuple[Tensor, Tensor]:
        """Gives the probability of ending with each selection, of shape (questions, selections),
        and for each question how far the picker has moved from its priors.

        The reader gets a selection in document order, so the orders of its picks are summed over.
        """
        each = [_padded(shortlist).choices(MEMBERS) for shortlist in shortlists]
        picks, stop, pick_prior, stop_prior = (
            torch.from_numpy(np.stack(parts)) for parts in zip(*each, strict=True)
        )
        weights = {PREFIX + name: tensor for name, tensor in self.layers.items()}
        to_pick, to_stop = adjustment(weights, "pick", picks), adjustment(weights, "stop", stop)
        members = torch.from_numpy(MEMBERS)
        sizes = members.sum(dim=1)
        lengths = torch.tensor([len(shortlist.regions) for shortlist in shortlists])
        may_go_on = sizes < lengths.clamp(max=most)[:, None]
        stops = (stop_prior + to_stop).sigmoid().where(may_go_on, 1).where(sizes > 0, 0)
        taken = members | (torch.arange(SHORTLIST) >= lengths[:, None, None])
        nexts = (pick_prior + to_pick).masked_fill(taken, MASKED_LOGIT).softmax(dim=-1)
        steps = (1 - stops)[..., None] * nexts
        targets = torch.from_numpy(np.arange(len(MEMBERS))[:, None] | BITS).flatten()
        # Each pass takes one more pick, from every state at once.
        arriving = reached = (sizes == 0).float().expand_as(stops)
        for _ in range(most):
            flows = (arriving[..., None] * steps).flatten(1)
            arriving = torch.zeros_like(stops).index_add(1, targets, flows)
            reached = reached + arriving
        drift = to_stop**2 + (nexts.detach() * to_pick**2).sum(dim=-1)
        return reached * stops, (reached.detach() * drift).sum(dim=1)

    def weights(self) -> dict[str, np.ndarray]:
        return {PREFIX + n: tensor.detach().numpy().copy() for n, tensor in self.layers.items()}

    def load(self, weights: Mapping[str, np.ndarray]) -> None:
        self.layers.load_state_dict({n: torch.tensor(weights[PREFIX + n]) for n in self.layers})


def _padded(shortlist: Shortlist) -> Shortlist:
    """To the full length, with regions that have no probability."""
    more = (0, SHORTLIST - len(shortlist.regions))
    return replace(
        shortlist,
        probabilities=np.pad(shortlist.probabilities, more),
        words=np.pad(shortlist.words, more),
        own=np.pad(shortlist.own, (more, (0, 0))),
        ties=np.pad(shortlist.ties, (more, more, (0, 0))),
    )
