import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from zoomqa.pretrained import hub
from zoomqa.pretrained.relevance import CROSS_ENCODER, CrossEncoder, RetrievalEncoder

QUESTION = "How much vacation do I get?"
PASSAGES = ["Employees get 25 days of paid leave a year.", "How much paper the printer takes."]


def test_the_cross_encoder_gives_the_published_models_logits():
    folder = hub.fetch(CROSS_ENCODER)
    pairs = AutoTokenizer.from_pretrained(folder)(
        [QUESTION] * 2, PASSAGES, padding=True, return_tensors="pt"
    )
    with torch.no_grad():
        published = AutoModelForSequenceClassification.from_pretrained(folder)(**pairs).logits
    logits = CrossEncoder().logits(QUESTION, PASSAGES)
    assert logits.tolist() == pytest.approx(published[:, 0].tolist(), abs=0.5)


def test_the_retrieval_encoder_prefers_meaning_to_shared_words():
    encoder = RetrievalEncoder()
    (cosines,) = encoder.questions([QUESTION]) @ encoder.passages(PASSAGES).T
    assert 1 > cosines[0] > cosines[1]
