"""How the workers find each other without opening a port to the network."""

import ipaddress
import os
import socket
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
from ray.train.torch import TorchConfig
from ray.train.torch import config as ray_torch

from zoomqa.cluster.resources import Share


def torch_config(scratch: Path, share: Share) -> TorchConfig:
    """Torch's TCP store listens on every interface, so a cluster on loopback meets in a file."""
    backend = "nccl" if share.gpus >= 1 else "gloo"  # NCCL refuses two workers on one GPU.
    nodes = (node["NodeManagerAddress"] for node in ray.nodes() if node["Alive"])
    if all(ipaddress.ip_address(socket.gethostbyname(node)).is_loopback for node in nodes):
        return _LoopbackConfig(backend=backend, scratch=scratch)
    return TorchConfig(backend=backend)


@dataclass
class _LoopbackConfig(TorchConfig):
    scratch: Path = Path()

    @property
    def backend_cls(self) -> type:
        return _LoopbackBackend


class _LoopbackBackend(ray_torch._TorchBackend):
    def on_start(self, worker_group: Any, backend_config: _LoopbackConfig) -> None:
        meeting = f"file://{backend_config.scratch / uuid.uuid4().hex}"
        size, backend = len(worker_group), backend_config.backend
        ray.get(
            [
                worker_group.execute_single_async(rank, _join, backend, rank, size, meeting)
                for rank in range(size)
            ]
        )


def _join(backend: str, rank: int, size: int, meeting: str) -> None:
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    os.environ.update(GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    ray_torch._set_torch_distributed_env_vars()
    ray_torch._setup_torch_process_group(backend, rank, size, meeting)
