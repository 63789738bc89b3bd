import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import corpus_bleu
from rouge_score.rouge_scorer import RougeScorer

from zoomqa import Answer, Document, evaluate
from zoomqa.core.answer import Evidence
from zoomqa.data.examples import Example
from zoomqa.metrics import narrativeqa
from zoomqa.metrics.found import is_found
from zoomqa.metrics.intervals import Estimate, estimate
from zoomqa.metrics.rouge import ROUGE_KINDS, reward, rouge

WORDS = ["the", "Kings", "king's", "was", "running", "runs", "well-off", "3.5", "a_b", "!"]
phrases = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)


@given(phrases, st.lists(phrases, min_size=1, max_size=3))
def test_rouge_is_rouge_scores_own_on_ascii(answer, references):
    expected = RougeScorer(ROUGE_KINDS, use_stemmer=True).score_multi(references, answer)
    assert rouge(answer, references) == {kind: expected[kind].fmeasure for kind in ROUGE_KINDS}


def test_rouge_sees_accents_and_japanese():
    assert rouge("雨が降った", ["雨が降った。"])["rougeL"] == 1
    assert rouge("2020年の東京", ["2020年の大阪"])["rougeL"] == 0.75
    assert rouge("Zürich", ["rich"])["rougeL"] == 0


def test_the_reward_is_the_mean_of_three_f_scores():
    # Unigrams and the common subsequence: P 1, R 2/3. Bigrams: P 1, R 1/2.
    assert reward("red fox", ["the red fox"]) == pytest.approx((0.8 + 2 / 3 + 0.8) / 3)


def test_narrativeqa_rouge_takes_precision_and_recall_from_different_references():
    assert narrativeqa.rouge_l("A b c.", ["a b c d e f", "a"]) == 1
    assert narrativeqa.rouge_l("a b", ["a b c d"]) == pytest.approx(2.44 * 0.5 / (0.5 + 1.44))
    assert narrativeqa.rouge_l("runs", ["run"]) == narrativeqa.rouge_l("", ["run"]) == 0
    assert narrativeqa.rouge_l("Mark's son didn't, Al", ["Mark 's son did n't , Al ."]) == 1


def test_bleu_agrees_with_nltk_on_answers_of_four_words_or_more():
    pairs = [("a b c d e", ["a b c d x y z", "b c d e f g"]), ("p p q r s", ["p q r s t"])]
    counts = np.array([narrativeqa.bleu_counts(*pair) for pair in pairs])
    truths = [[reference.split() for reference in references] for _, references in pairs]
    expected = corpus_bleu(truths, [answer.split() for answer, _ in pairs])
    assert narrativeqa.bleu(counts, 4) == pytest.approx(expected)
    assert narrativeqa.bleu(counts, 1) == pytest.approx(0.9 * math.exp(1 - 11 / 10))


def test_a_short_right_answer_does_not_lower_bleu_4():
    counts = np.array([narrativeqa.bleu_counts(text, [text]) for text in ("a b c d", "e")])
    assert narrativeqa.bleu(counts, 4) == 1


def test_meteor_matches_stems_and_needs_no_wordnet():
    # One match of two words on each side, in one chunk: 0.5 * (1 - 0.5).
    assert narrativeqa.meteor_without_synonyms("dogs ran", ["dog sat"]) == pytest.approx(0.25)


def test_the_interval_is_as_wide_as_theory_says():
    figure = estimate(np.tile([0.0, 1.0], 200))
    assert figure.value == 50
    assert figure.high - figure.low == pytest.approx(2 * 1.96 * 2.5, rel=0.1)


def test_a_report_breaks_down_and_pairs():
    document = Document("d", "x" * 100)
    examples = [
        Example("1", "Why so?", document, ("rain",), "cause", ((0, 10),)),
        Example("2", "Who?", document, ("Al",), "person", ((0, 10),)),
    ]
    ours = [
        Answer("", "rain", 1, [Evidence("d", 9, 20, "", 1)]),
        Answer("", None, 0, [Evidence("d", 10, 20, "", 1)]),
    ]
    report = evaluate(examples, ours, baseline=[Answer("", "Al", 1, [])] * 2)
    assert report["metrics"]["rougeL"]["value"] == report["metrics"]["evidence_hit"]["value"] == 50
    assert report["by_kind"]["cause"]["rougeL"]["value"] == 100
    assert report["difference"]["by_question_word"]["who"]["rougeL"]["value"] == -100
    # Pairing removes the spread between questions.
    same = evaluate(examples, ours, baseline=ours)["difference"]["metrics"]["rougeL"]
    assert same == {"value": 0, "low": 0, "high": 0}


def test_a_quote_is_found_if_four_in_five_of_its_words_are():
    assert is_found("Leave is not paid out.", "award LEAVE is not paid")
    assert not is_found("Leave is not paid out.", "award leave is paid")
    assert not is_found("...", "award leave")


def test_an_estimate_is_written_with_its_interval():
    assert f"{Estimate(0.94, -0.12, 1.8):+.1f}" == "+0.9 [-0.1, +1.8]"
