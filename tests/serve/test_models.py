"""Changing the model. The test of the whole loop does it in a real server."""

import asyncio
from types import SimpleNamespace

import pytest

from zoomqa import ZoomQAError
from zoomqa.settings.saved import SavedModel
from zoomqa_serve.app import build
from zoomqa_serve.metrics import Metrics
from zoomqa_serve.models import LoadedStages, ModelWatcher
from zoomqa_serve.settings import ServiceSettings


def test_a_model_that_one_stage_can_not_load_is_used_by_none_even_after_a_restart(tmp_path):
    SavedModel.load(None).copy_to(tmp_path / "broken")
    (file := tmp_path / "model.txt").write_bytes(b"\xef\xbb\xbfbroken\r\n")
    settings = ServiceSettings(model="default", model_file=str(file), reader="fast")

    def picky(own):
        if own.model != "default":
            raise ZoomQAError("damaged")
        return "the first"

    stages = {
        "easy": LoadedStages(settings, lambda own: own.model),
        "picky": LoadedStages(settings, picky),
    }
    handles = {n: SimpleNamespace(load=SimpleNamespace(remote=s.of)) for n, s in stages.items()}
    models = ModelWatcher(settings, handles, metrics := Metrics(lambda: 0))

    async def after_the_failure():
        following = asyncio.create_task(models.follow())
        async with asyncio.timeout(20):
            while not metrics.registry.get_sample_value("zoomqa_model_failures_total"):
                await asyncio.sleep(0.01)
        following.cancel()
        return [await stage.in_use(models.pinned.name) for stage in stages.values()]

    assert asyncio.run(after_the_failure()) == ["default", "the first"]
    with pytest.raises(ZoomQAError, match="can't go with"):
        build({"model": "default", "model_file": str(file), "allow_anonymous": True})
