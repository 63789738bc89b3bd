import pickle

import pytest

from support import EXAMPLES
from zoomqa import EvidenceSelector, Reading, load_dataset
from zoomqa.documents.showing.context import join_regions
from zoomqa.readers import load_reader, locate_reader
from zoomqa.readers.consensus import consensus
from zoomqa.readers.seq2seq import Seq2SeqReader

GEESE = [
    Reading("Geese sat on the line.", 0.5),
    Reading("Geese blocked the line.", 0.5),
    Reading("Geese were on the line.", 0.48),
]


def test_drafts_that_agree_outvote_a_likelier_one_that_stands_alone():
    assert consensus([Reading("It rained.", 0.55), *GEESE]) == GEESE[0]


def test_a_far_likelier_draft_stands():
    assert consensus([*GEESE, Reading("It rained.", 0.95)]).text == "It rained."


def test_a_draft_without_words_wins_only_if_none_has_any():
    assert consensus([Reading("...", 0.9), GEESE[0]]) == GEESE[0]
    assert consensus([Reading("", 0.0), Reading("?", 0.1)]).text == ""


@pytest.mark.slow
def test_the_default_reader_weighs_drafts_in_a_worker_too():
    examples, selector = load_dataset(EXAMPLES / "val.csv")[:12], EvidenceSelector()
    questions = [example.question for example in examples]
    contexts = [
        join_regions(r.text for r in selector.select(e.question, e.document)) for e in examples
    ]
    default, greedy = load_reader("fast"), Seq2SeqReader(locate_reader("fast"), drafts=1)
    answers, sent, plain = (
        [reading.text for reading in reader.read(questions, contexts)]
        for reader in (default, pickle.loads(pickle.dumps(default)), greedy)
    )
    assert answers == sent != plain
