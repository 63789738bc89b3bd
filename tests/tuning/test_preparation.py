"""What the trials share."""

from collections import deque

import numpy as np
import pytest

import toy
from support import EXAMPLES
from zoomqa import Index, load_dataset
from zoomqa.cluster.resources import Share
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.recipes.why import WhyRecipe
from zoomqa.settings import SelectorSettings, WhySettings
from zoomqa.training.run import Run
from zoomqa_envs.questions import QuestionBank
from zoomqa_tuning.preparation import Preparation
from zoomqa_tuning.presets import preset
from zoomqa_tuning.space import checked, grid_values

EXAMPLES_OF_TOY = toy.examples(8)


def perplexity(preparation, settings, folder):
    with Run.open(folder, settings, "", resume=False) as run:
        run.draws_curve = False
        (last,) = deque(preparation.validations(settings, run, workers=0, share=Share()), 1)
    return last["val_perplexity"]


@pytest.mark.parametrize("variant", ["proposed-avginit-kvmemnn", "conznet"])
def test_each_swept_setting_changes_the_trial_and_sharing_does_not(tmp_path, variant, monkeypatch):
    pairs = tmp_path / "pairs.csv"
    pairs.write_text("cause,effect\n" + "".join(f"rain fell,the {a} hid\n" for a in toy.ANIMALS))
    index = Index(tmp_path / "index")
    index.update(relations=[pairs])
    picked = {} if variant == "conznet" else {"selector": "bm25", "theta": 0}
    base = toy.settings_of(variant, epochs=3, validate_every=3, sample_size=3, **picked)
    space = checked(preset("default", base, lambda: [0, 0.9]), type(base), {}, "")
    space |= {"theta": [0.0, 0.9]} if picked else {}
    data = EXAMPLES_OF_TOY, EXAMPLES_OF_TOY, index
    shared, own = Preparation.shared(base, space, *data), Preparation.shared(base, {}, *data)
    monkeypatch.delattr(Retriever, "retrieve")  # No trial may do it again.

    assert perplexity(shared, base, tmp_path / "a") == perplexity(own, base, tmp_path / "b")
    for name, dimension in space.items():
        low, *_, high = grid_values(dimension)
        scores = {
            perplexity(shared, base.with_changes(**{name: value}), tmp_path / f"{name}-{value}")
            for value in (low, high)
        }
        assert len(scores) == 2, name


def test_filtering_by_theta_gives_the_features_of_retrieving_with_it():
    examples = load_dataset(EXAMPLES / "val.csv")
    lowest, exact = (QuestionBank(examples, SelectorSettings(theta=theta)) for theta in (0, 0.4))
    questions = range(len(examples))
    filtered = lowest.narrowed(questions, 0.4)
    assert any((filtered.features(q) != lowest.features(q)).any() for q in questions)
    for question in questions:
        np.testing.assert_allclose(filtered.features(question), exact.features(question), atol=1e-6)
        assert filtered.queries[question].causes == exact.queries[question].causes


def test_a_new_setting_never_reuses_what_was_prepared(tmp_path, monkeypatch):
    class Grown(WhySettings):
        new: int = 0

    prepared, prepare = [], WhyRecipe.prepare

    def noting(recipe, *data):
        prepared.append(recipe.settings.new)
        return prepare(recipe, *data)

    monkeypatch.setattr(WhyRecipe, "prepare", noting)
    base = Grown.of(toy.settings_of("ishida-gru", epochs=0).model_dump())
    preparation = Preparation.shared(base, {"new": [1, 2]}, EXAMPLES_OF_TOY, EXAMPLES_OF_TOY, None)
    for new in (1, 2):
        perplexity(preparation, base.with_changes(new=new, learning_rate=0.1), tmp_path / str(new))
    assert prepared == [1, 2]
