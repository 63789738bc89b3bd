"""A torch module's weights as NumPy's arrays, which is how they are saved and run."""

from collections.abc import Mapping

import numpy as np
import torch


class SavableModule(torch.nn.Module):
    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load(self, weights: Mapping[str, np.ndarray]) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
