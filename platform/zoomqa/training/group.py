"""The workers of a run, as one of them sees them."""

from dataclasses import dataclass
from typing import TypeVar

import torch
import torch.distributed

from zoomqa.pretrained.devices import torch_device

Value = TypeVar("Value")


@dataclass(frozen=True)
class WorkerGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    @classmethod
    def alone(cls) -> "WorkerGroup":
        return cls(torch_device())

    def shard(self, values: list[Value]) -> list[Value]:
        """This worker's part. Taking every nth keeps the parts alike in length."""
        return values[self.rank :: self.size]

    def gather(self, values: list[Value]) -> list[Value]:
        """Every worker's values, this worker's first. All of them must call it."""
        if self.size == 1:
            return values
        parts: list[list[Value]] = [[] for _ in range(self.size)]
        torch.distributed.all_gather_object(parts, values)
        return [value for part in parts[self.rank :] + parts[: self.rank] for value in part]
