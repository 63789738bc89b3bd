from dataclasses import replace

import numpy as np
import pytest
import torch

from support import FEATURES, STORY, scored_by
from zoomqa import Document, read_documents
from zoomqa.core.answer import Cause
from zoomqa.documents.query import Query
from zoomqa.selectors.base import Ranking
from zoomqa.selectors.baselines import BM25Selector
from zoomqa.selectors.observer import Observer
from zoomqa.settings import SelectorSettings
from zoomqa_envs.scorer import Scorer


@pytest.fixture(scope="module")
def observer():
    return Observer(SelectorSettings())


@pytest.fixture
def policy():
    torch.manual_seed(0)
    policy = Scorer(features=FEATURES, width=8, layers=3)
    torch.nn.init.normal_(policy.head.weight)
    return policy


def test_padding_changes_no_score(policy):
    features = torch.rand(1, 12, len(FEATURES))
    alone = policy(features[:, :7], torch.ones(1, 7, dtype=torch.bool))
    padded = policy(features, torch.arange(12)[None] < 7)
    torch.testing.assert_close(padded[:, :7], alone)
    assert padded.softmax(-1)[0, 7:].sum() == 0


def test_a_score_depends_on_the_regions_around_it(policy):
    features = torch.rand(1, 21, len(FEATURES), requires_grad=True)
    policy(features, torch.ones(1, 21, dtype=torch.bool))[0, 10].backward()
    assert features.grad[0].abs().sum(-1).nonzero().flatten().tolist() == list(range(6, 15))


def test_an_untrained_policy_is_bm25(observer):
    queries = [Query.about("Why did the boilers leak?", read_documents(STORY))]
    (seen,) = observer.observe(queries)
    untrained = Ranking(
        seen.regions,
        scored_by(Scorer(features=FEATURES, width=8, layers=2), seen.features(FEATURES)),
    )
    assert untrained.best(5) == BM25Selector(5).rank(queries)[0].best(5)


@pytest.mark.parametrize("regions", [1, 2, 30])
def test_numpy_runs_the_policy_as_torch_does(policy, regions):
    features = torch.rand(1, regions, len(FEATURES))
    logits = policy(features, torch.ones(1, regions, dtype=torch.bool))
    expected = logits[0].softmax(-1).detach()
    np.testing.assert_allclose(scored_by(policy, features[0].numpy()), expected, atol=1e-5)


def test_bm25_by_hand():
    (ranking,) = BM25Selector(1).rank([Query.about("Foxes?", [Document("d", "Fox ran. Hen sat.")])])
    np.testing.assert_allclose(ranking.scores, [np.log(2), 0], rtol=1e-6)


def test_a_document_is_encoded_once(observer, monkeypatch):
    encoder = observer._encoder
    encoded, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: encoded.extend(texts) or encode(texts))
    for question in ("Who ran?", "Who sat?"):
        list(observer.observe([Query.about(question, [Document("d", "Fox ran. Hen sat.")])]))
    assert encoded == ["Who ran?", "Fox ran.", "Hen sat.", "Who sat?"]


def test_meaning_is_matched_where_no_word_is(observer):
    document = Document("d", "Taxes rose in May. The physician came. Snow fell.")
    (observation,) = observer.observe([Query.about("Where is the doctor?", [document])])
    assert not observation.features(FEATURES)[:, FEATURES.index("bm25")].any()
    assert observation.features(FEATURES)[:, FEATURES.index("match")].argmax() == 1


@pytest.mark.parametrize("question", ["Why?", "Is it?", "why " + "fox hen " * 1000])
def test_odd_questions_give_finite_features(observer, question):
    (observation,) = observer.observe([Query.about(question, [Document("d", "It is.")])])
    assert np.isfinite(observation.features(FEATURES)).all()


def test_a_retrieved_cause_points_to_a_sentence_with_no_clue(observer):
    text = "The service improved. Staff moved to Oslo. The team built deep networks."
    query = Query.about("Why did the service improve?", [Document("d", text)])
    known = replace(query, causes=(Cause("the service used deep networks", "it improved", 3),))
    blind = Observer(SelectorSettings(causal_features=False))
    column = FEATURES.index("cause_coverage")
    plain, informed, switched_off = (
        o.features(FEATURES)[:, column]
        for o in [*observer.observe([query, known]), *blind.observe([known])]
    )
    assert (informed > 0).tolist() == [False, False, True]
    assert not plain.any()
    assert not switched_off.any()


@pytest.mark.parametrize(
    ("scores", "most", "probability", "count"),
    [
        ([0.05, 0.3, 0.2, 0.25, 0.17, 0.03], 6, 0.9, 4),
        ([0.05, 0.3, 0.2, 0.25, 0.17, 0.03], 5, 0.99, 5),
        ([1, 0, 0, 0, 0], 5, 0.9, 3),
        ([1, 0, 0, 0, 0], 2, 0.9, 2),
        ([1, 0, 0, 0, 0], 5, 1, 5),
    ],
)
def test_picking_stops_once_enough_probability_is_held(scores, most, probability, count):
    assert Ranking([], np.array(scores)).count_holding(most, probability) == count
