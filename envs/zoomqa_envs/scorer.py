"""The scorer in torch, for training. `selectors.scorer` runs its weights without torch."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from zoomqa.core.errors import ZoomQAError
from zoomqa.networks.weights import SavableModule
from zoomqa.selectors.features import features_of
from zoomqa.selectors.picker import MASKED_LOGIT
from zoomqa.selectors.scorer import FEATURE_GAIN, PRIOR_FEATURE, PRIOR_WEIGHT, dilations
from zoomqa.settings.saved import SavedModel

_PARTS = ("embed.", "convolutions.", "head.")  # A model's other weights are its pickers'.


class Scorer(SavableModule):
    """Scores each region from its features and, through dilated convolutions, its neighbours'.

    The network adds to a BM25 prior and starts at zero, so an untrained scorer is BM25.
    """

    def __init__(self, *, features: Sequence[str], width: int, layers: int) -> None:
        super().__init__()
        self.features = tuple(features)
        self.embed = nn.Linear(len(features), width)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(width, width, kernel_size=3, padding=d, dilation=d) for d in dilations(layers)
        )
        self.head = nn.Linear(width, 1, bias=False)
        nn.init.zeros_(self.head.weight)

    def forward(self, features: Tensor, present: Tensor) -> Tensor:
        """Takes (batch, regions, features) and a mask of the regions that aren't padding.

        Returns logits of shape (batch, regions).
        """
        # Padding is zeroed at every layer, so that it looks like the edge of the document.
        mask = present.unsqueeze(1)
        states = nn.functional.gelu(self.embed(FEATURE_GAIN * features)).transpose(1, 2) * mask
        for convolution in self.convolutions:
            states = (states + nn.functional.gelu(convolution(states))) * mask
        states = states.transpose(1, 2)
        prior = PRIOR_WEIGHT * features[..., self.features.index(PRIOR_FEATURE)]
        logits = prior + self.head(states).squeeze(-1)
        return logits.masked_fill(~present, MASKED_LOGIT)

    def start_from(self, model: SavedModel) -> None:
        """A feature that the model lacks starts with no weight, so the picks are the same."""
        weights = {n: each for n, each in model.weights().items() if n.startswith(_PARTS)}
        known = features_of(model)
        if "embed.weight" in weights:
            columns = dict(zip(known, weights["embed.weight"].T, strict=False))
            unused = np.zeros(len(weights["embed.weight"]), np.float32)
            weights["embed.weight"] = np.stack([columns.get(n, unused) for n in self.features], 1)
        try:
            self.load(weights)
        except RuntimeError as error:
            raise ZoomQAError(
                "the saved weights don't fit this width and number of layers; "
                "to train another size, add --set start=untrained"
            ) from error
