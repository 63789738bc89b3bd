import pytest

import toy
from support import EXAMPLES
from zoomqa import ZoomQAError, load_dataset
from zoomqa.settings import ConZNetSettings, ReaderSettings, SelectorSettings, WhySettings
from zoomqa_tuning.presets import preset, relation_scores
from zoomqa_tuning.space import Range, checked, draws, grid, read_space


def space_in(path, text, fixed=None):
    path.write_bytes(text.encode())
    return checked(read_space(path), WhySettings, fixed or {}, path.name)


def test_a_file_as_people_save_it(tmp_path):
    text = "\ufeff# mine\r\n\r\nlearning_rate: {low: 1e-4, high: 1e-2, log: true}\r\n"
    space = space_in(
        tmp_path / "space.yaml", text + "layers: {low: 1, high: 2}\r\ngated: [yes]\r\n"
    )
    assert grid(space) == [
        {"learning_rate": rate, "layers": layers, "gated": True}
        for rate in (0.0001, 0.001, 0.01)
        for layers in (1, 2)
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("layer: [1]", "did you mean layers"),
        ("layers: [1, 99]", "layers=99"),
        ("alpha: {low: 0.1, high: 2}", "alpha=2"),
        ("alpha: {low: 0.9, high: 0.1}", "low must be below high"),
        ("alpha: {low: 0, high: 1, log: true}", "above zero"),
        ("alpha: {low: 0, high: 1, step: 1}", 'unknown setting "step"'),
        ("alpha: 0.5", "expected a list"),
        ("theta: [null, 0.3]", "null can't be swept"),
        ("gated: {low: false, high: true}", "not a number"),
        ("beta: [0.5]", "also fixed"),
        ("metric: [val_rougeL]", "would not compare"),
        ("layers: [1]\nlayers: [2]", "there twice"),
        ("", "names no setting"),
    ],
)
def test_a_bad_space_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(ZoomQAError, match=f"space.yaml: .*{cause}"):
        space_in(tmp_path / "space.yaml", text, {"beta": 0.5})


def test_draws_are_distinct_and_cover_a_range_to_its_ends():
    space = {"layers": Range(low=1, high=4, whole=True), "gated": [True, False]}
    assert sorted(draws(space, 100, 0), key=str) == sorted(
        ({"layers": n, "gated": g} for n in (1, 2, 3, 4) for g in (True, False)), key=str
    )
    assert draws(space, 3, 0) == draws(space, 6, 0)[:3]


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        (SelectorSettings(), "theta sample_size"),
        (SelectorSettings(start="untrained", causal_features=False), "sample_size layers"),
        (ReaderSettings(), "sample_size"),
        (ConZNetSettings(), "sample_size layers"),
        (toy.settings_of("ishida-gru"), "layers"),
        (toy.settings_of("kvmemnn"), "theta layers hops"),
        (WhySettings(), "theta sample_size layers cnn_layers pretrain_alpha alpha beta"),
    ],
)
def test_each_recipe_sweeps_what_affects_it(settings, names):
    assert set(preset("default", settings, lambda: [0.1, 0.2])) == {"learning_rate", *names.split()}


def test_the_range_of_theta_lies_within_the_scores():
    scores = relation_scores(WhySettings(), load_dataset(EXAMPLES / "train.csv"), None)
    theta = preset("default", WhySettings(), lambda: scores)["theta"]
    assert min(scores) - 0.01 <= theta["low"] < theta["high"] < max(scores)


def test_a_trial_finds_the_starting_model_from_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine", "untrained"):
        (tmp_path / name).mkdir()
    assert SelectorSettings(start="mine").start == str(tmp_path.resolve() / "mine")
    assert SelectorSettings(start="untrained").start == "untrained"
