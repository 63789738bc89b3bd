"""Today's models and `RegionSelection-v1` outlive a new policy feature."""

import json
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from support import EXAMPLES, STORY, EchoReader
from zoomqa import EvidenceSelector, Query, ZoomQAError, read_documents
from zoomqa.core.versions import read_versioned, write_versioned
from zoomqa.selectors import features
from zoomqa.selectors.lexical import split_passage
from zoomqa.selectors.observer import Observer
from zoomqa.settings.saved import SavedModel
from zoomqa_envs.scorer import Scorer

MODEL = Path(__file__).with_name("v1") / "model"
QUESTION = "Why did the first train arrive late?"


def first_observation():
    options = {"dataset": EXAMPLES / "val.csv", "reader": EchoReader()}
    return gymnasium.make("zoomqa_envs:RegionSelection-v1", **options).reset(seed=0)[0]["features"]


def test_a_new_feature_changes_no_old_models_picks_and_no_observation(monkeypatch, tmp_path):
    picks, observation = EvidenceSelector(MODEL).select(QUESTION, STORY), first_observation()
    monkeypatch.setitem(features.REGION_CUES, "comma", ",")
    split_passage.cache_clear()
    names = features.all_features()
    assert 0 < names.index("comma") < len(names) - 1  # It moves the columns after it.
    assert EvidenceSelector(MODEL).select(QUESTION, STORY) == picks
    assert observation.shape[1] == 76
    np.testing.assert_array_equal(first_observation(), observation)

    # Training goes on from the old model, sees the new feature, and saves its name.
    old = SavedModel.load(MODEL)
    policy = Scorer(features=names, width=old.settings.width, layers=old.settings.layers)
    policy.start_from(old)
    SavedModel(tmp_path, old.settings, policy.features).write(policy.weights())
    (seen,) = Observer(old.settings).observe([Query.about(QUESTION, read_documents(STORY))])
    assert seen.features(["comma"]).any()
    assert SavedModel.load(tmp_path).features == names
    assert EvidenceSelector(tmp_path).select(QUESTION, STORY) == picks


def test_a_feature_from_a_later_release_is_named(tmp_path):
    model = shutil.copytree(MODEL, tmp_path / "model")
    manifest = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(manifest | {"features": ["bm25", "aura"]}))
    with pytest.raises(ZoomQAError, match=r'"aura".*upgrade'):
        EvidenceSelector(model)


def test_every_earlier_version_opens_and_no_later_one(tmp_path):
    write_versioned(tmp_path / "f.json", 2, {"a": 1})
    assert read_versioned(tmp_path / "f.json", 3)["a"] == 1
    with pytest.raises(ZoomQAError, match="format version 2"):
        read_versioned(tmp_path / "f.json", 1)
