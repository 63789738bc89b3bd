import json
from collections import deque
from statistics import fmean

import pytest
import torch

import toy
from zoomqa.data.items import Item
from zoomqa.networks.generator import marks
from zoomqa.networks.matching import sentence_matches
from zoomqa.networks.saved import load_network
from zoomqa.settings.saved import SavedModel
from zoomqa.text.tokens import Text
from zoomqa.training.group import WorkerGroup
from zoomqa.training.loop import Validated, fit
from zoomqa.training.module import Job, Step
from zoomqa.training.networks import ConZNetModule, WhyModule, network_builder

CPU = WorkerGroup(torch.device("cpu"))


@pytest.fixture(autouse=True)
def one_thread():
    """Matrices this small are slower on more."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


def build(settings, items):
    module = {"why": WhyModule, "conznet": ConZNetModule}[settings.recipe]
    return network_builder(module, settings, items)(None, False)


def module_for(variant, items, **changes):
    torch.manual_seed(0)
    return build(toy.settings_of(variant, **changes), items)


def trained(variant, train, tmp_path, group=CPU, **changes):
    plan = {"epochs": 25, "validate_every": 25, "learning_rate": 0.02, "source_words": 30}
    settings = toy.settings_of(variant, **plan | changes)
    module = build(settings, train)
    (last,) = deque(fit(Job(settings, train, train, lambda *_: module), group, None, tmp_path), 1)
    assert isinstance(last, Validated)
    return module, last.figures


def share_right(module, items):
    with torch.no_grad():
        answers = module.evaluate(items)
    return fmean(a.answer == item.answers[0].raw for a, item in zip(answers, items, strict=True))


@pytest.mark.parametrize("variant", toy.VARIANTS)
def test_padding_changes_no_result(variant):
    items = toy.items(3)
    module = module_for(variant, items).eval()
    for parameter in module.parameters():  # Some begin at zero, which would hide a leak.
        torch.nn.init.normal_(parameter, std=0.3)
    with torch.no_grad():
        together, alone = module.evaluate(items), [module.evaluate([item])[0] for item in items]
    assert [a.answer for a in together] == [a.answer for a in alone]
    assert [a.negative_log_likelihood for a in together] == pytest.approx(
        [a.negative_log_likelihood for a in alone], rel=1e-4
    )


@pytest.mark.parametrize("variant", [v for v in toy.VARIANTS if v != "baseline1"])
def test_it_memorises_a_small_set_and_copies_words_it_has_never_seen(variant, tmp_path):
    train = toy.items(24)
    module, figures = trained(variant, train, tmp_path, target_words=1, source_words=14)
    assert figures["val_rougeL"] == 100
    assert share_right(module, toy.items(8, seed=1)) == 1


def test_baseline_1_memorises_but_can_not_copy(tmp_path):
    module, figures = trained("baseline1", toy.items(4), tmp_path, epochs=150, validate_every=150)
    assert figures["val_rougeL"] == 100
    assert share_right(module, toy.items(8, seed=1)) == 0


def test_reward_alone_teaches_the_zoom_layer_where_to_look(tmp_path):
    """Without the BM25 prior it begins by choosing at random."""
    changes = {"target_words": 1, "source_words": 14, "epochs": 40}
    changes |= {"word_matches": False, "sentence_matches": False, "pretrain_epochs": 0}
    module, _ = trained("conznet", toy.items(24), tmp_path, validate_every=40, **changes)
    assert share_right(module, toy.items(12, seed=1)) == 1


def test_the_generator_first_learns_alone():
    regions = ["The fox hid.", "Rain fell.", "Hounds came."]
    item = Item.of("Why did the fox hide?", regions, scores=[2, 1, 0], answers=["hounds"])
    module = module_for("conznet", [item])
    module([item], Step(CPU, [0], pretraining=True))["loss"].sum().backward()
    assert all(parameter.grad is None for parameter in module.network.zoom.parameters())
    assert module.network.decoder.continuation.bias.grad is not None


def test_the_zoom_layer_begins_by_favouring_the_neighbours_of_a_match():
    item = Item.of("Why did the fox hide?", "abcdefg", scores=[1, 0, 0, 0, 0, 4, 0])
    prior = module_for("conznet", [item]).network.prior(item)
    assert (-prior).argsort()[:3].tolist() == [5, 6, 4]


def test_a_word_knows_how_its_sentence_matches_however_the_passage_is_divided():
    regions = ["Rain fell.", "The fox ran.", "Hounds came."]
    items = [Item.of("Why the fox?", parts) for parts in (regions, [" ".join(regions)])]
    divided, whole = sentence_matches(items)
    assert divided.tolist() == whole.tolist()
    assert whole[[0, 3, 7]].tolist() == [
        [0, 0, 0, 0, 0, 1, 1],
        [1, 1, 1, 0, 0, 0, 0],
        [0, 0, 0, 1, 1, 0, 0],
    ]


@pytest.mark.parametrize("part", ["continuation", "sentence_matches"])
def test_a_network_from_before_a_part_was_added_opens_without_it(tmp_path, part):
    items = toy.items(3)
    module = module_for("conznet", items, **{part: False}).eval()
    module.save(tmp_path)
    manifest = json.loads((tmp_path / "model.json").read_text())
    del manifest["settings"][part]
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    before = module.evaluate(items)
    module.network = load_network(SavedModel.load(tmp_path)).cpu()
    assert module.evaluate(items) == before


def test_the_joint_loss_weighs_its_two_parts_by_beta():
    items = toy.items(2)

    def loss(*, pretraining=False, **changes):
        return module_for("proposed", items, **changes)(items, Step(CPU, [0, 1], pretraining))[
            "loss"
        ]

    tagging, generating = loss(pretraining=True, pretrain_alpha=0.7), loss(beta=1)
    torch.testing.assert_close(loss(beta=0.25, alpha=0.7), 0.75 * tagging + 0.25 * generating)


@pytest.mark.parametrize("variant", ["proposed", "conznet"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_it_learns_in_mixed_precision(variant, device, tmp_path):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    changes = {"precision": "bfloat16", "target_words": 1, "epochs": 15, "validate_every": 15}
    _, figures = trained(
        variant, toy.items(24), tmp_path, WorkerGroup(torch.device(device)), **changes
    )
    assert figures["val_rougeL"] > 90


def test_only_content_words_are_labelled():
    items = [Item.of("Why?", ["The network improves it"], answers=["it"])]
    lexicon = module_for("proposed", items).network.embed(items).lexicon
    assert marks(items, [[Text("it used the deep networks")]], lexicon).tolist() == [[0, 1, 0, 0]]
