"""Where torch computes."""

import torch

from zoomqa.cluster.resources import may_use_gpu


def torch_device() -> torch.device:
    return torch.device("cuda" if may_use_gpu() and torch.cuda.is_available() else "cpu")
