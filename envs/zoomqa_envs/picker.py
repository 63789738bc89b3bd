"""The picker's weights in torch, for training. `selectors.picker` has what they mean."""

import math
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from zoomqa.networks.weights import SavableModule
from zoomqa.selectors import picker
from zoomqa.selectors.shortlist import OWN_FEATURES

_WIDTH = 32
_LEAST_PRICE = 1e-6
# An untrained picker adds up what the scorer and the two encoders say.
_FIRST_WEIGHTS = {"log_score": 3.0, "cross_gap": 3.0, "retrieval_gap": 3.0}


class Picker(SavableModule):
    def __init__(self, *, layers: int) -> None:
        super().__init__()
        self.linear = nn.Parameter(torch.tensor([_FIRST_WEIGHTS.get(n, 0.0) for n in OWN_FEATURES]))
        self.log_price = nn.Parameter(torch.zeros(1))
        self.relevance = _network(len(OWN_FEATURES), layers)
        self.step = _network(picker.STEP_SIZE, 1)
        self.stop = _network(picker.STOP_SIZE, 1)

    def forward(self, features: Tensor, present: Tensor, picked: Tensor) -> Tensor:
        return picker.action_logits(dict(self.named_parameters()), features, present, picked, torch)

    def log_probabilities(self, features: Tensor, present: Tensor) -> Tensor:
        return picker.relevance(dict(self.named_parameters()), features, present, torch)

    def set_price(self, word_price: float) -> None:
        nn.init.constant_(self.log_price, math.log(max(word_price, _LEAST_PRICE)))

    def fits(self, weights: Mapping[str, np.ndarray]) -> bool:
        return weights.keys() == self.state_dict().keys()


def _network(inputs: int, layers: int) -> nn.ModuleList:
    """It starts by adding nothing."""
    linears = [nn.Linear(*sizes) for sizes in pairwise([inputs, *[_WIDTH] * layers, 1])]
    for parameter in linears[-1].parameters():
        nn.init.zeros_(parameter)
    return nn.ModuleList(linears)
