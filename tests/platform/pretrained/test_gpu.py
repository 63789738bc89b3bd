"""The choices that are made for a GPU, as far as they show without one."""

import shutil

import pytest
import ray
import regex._regex

from zoomqa.cluster.resources import Share, may_use_gpu
from zoomqa.pretrained import gpu
from zoomqa.training.rendezvous import torch_config


@pytest.mark.parametrize(
    ("supported", "chosen"),
    [
        ({"float32", "float16", "int8", "int8_float16", "int8_float32"}, "int8_float32"),
        ({"float32", "float16"}, "float32"),
    ],
)
def test_activations_are_never_in_half_precision(monkeypatch, supported, chosen):
    monkeypatch.setattr(gpu.ctranslate2, "get_supported_compute_types", lambda _: supported)
    assert gpu.precision() == chosen


def test_the_extras_cublas_is_found_off_the_library_path(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(gpu, "_CUBLAS", "libstand-in.so.12")
    monkeypatch.syspath_prepend(tmp_path)
    assert not gpu.has_cublas.__wrapped__()
    assert "extra `gpu`" in caplog.text
    (folder := tmp_path / "nvidia" / "cublas" / "lib").mkdir(parents=True)
    shutil.copy(regex._regex.__file__, folder / gpu._CUBLAS)
    assert gpu.has_cublas.__wrapped__()


def test_a_worker_with_no_share_keeps_off_the_gpu(ray_cluster):
    @ray.remote(num_cpus=0)
    class Worker:
        def may(self, given):
            ray.get_gpu_ids = lambda: given  # This cluster has none to give.
            return may_use_gpu()

    worker = Worker.remote()
    assert [ray.get(worker.may.remote(given)) for given in ([], [0])] == [False, True]
    assert may_use_gpu()


@pytest.mark.parametrize(("gpus", "backend"), [(0, "gloo"), (0.5, "gloo"), (1, "nccl")])
def test_workers_that_share_a_gpu_do_not_use_nccl(ray_cluster, tmp_path, gpus, backend):
    assert torch_config(tmp_path, Share(1, gpus)).backend == backend
