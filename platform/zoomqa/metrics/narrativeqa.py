"""The metrics that NarrativeQA results are published in."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex
from nltk.translate.bleu_score import closest_ref_length
from nltk.translate.meteor_score import meteor_score
from nltk.util import ngrams
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import Tokenizer

from zoomqa.text.words import is_japanese, words

_BETA = 1.2
_BLEU_ORDERS = 4
# Splits as NarrativeQA's own tokenised columns do: "Mark's" is two tokens, "well-off" is one.
_TOKEN = regex.compile(r"\w+(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b|\w+(?:(?:-|[.,](?=\d))\w+)*|\S")


def tokens(text: str) -> list[str]:
    """Lower case, unstemmed, without `.`, `!` and `?`. Other punctuation counts."""
    if is_japanese(text):
        return words(text)
    return [token for token in _TOKEN.findall(text.lower()) if token not in ".!?"]


class _Tokenizer(Tokenizer):
    def tokenize(self, text: str) -> list[str]:
        return tokens(text)


_SCORER = RougeScorer(["rougeL"], tokenizer=_Tokenizer())


def rouge_l(answer: str, references: Sequence[str]) -> float:
    """As coco-caption has it: precision and recall are each the best over the references."""
    scores = [_SCORER.score(reference, answer)["rougeL"] for reference in references]
    precision = max(score.precision for score in scores)
    recall = max(score.recall for score in scores)
    if not precision:
        return 0.0
    return (1 + _BETA**2) * precision * recall / (recall + _BETA**2 * precision)


class _NoSynonyms:
    def synsets(self, word: str) -> list[object]:
        return []


def meteor_without_synonyms(answer: str, references: Sequence[str]) -> float:
    """NLTK's METEOR on exact and stemmed matches. Synonyms would need WordNet's download."""
    return meteor_score(map(tokens, references), tokens(answer), wordnet=_NoSynonyms())


def bleu_counts(answer: str, references: Sequence[str]) -> list[int]:
    """What one question adds to corpus BLEU: two lengths, then matches and totals by order.

    NLTK's corpus_bleu counts one n-gram for an answer shorter than n words, which lowers the
    BLEU-4 of short answers; and counts that add up can be resampled for an interval.
    """
    guess, truths = tokens(answer), [tokens(reference) for reference in references]
    counts = [len(guess), closest_ref_length(truths, len(guess))]
    for order in range(1, _BLEU_ORDERS + 1):
        allowed: Counter[tuple[str, ...]] = Counter()
        for truth in truths:
            allowed |= Counter(ngrams(truth, order))
        guessed = Counter(ngrams(guess, order))
        counts += [(guessed & allowed).total(), guessed.total()]
    return counts


def bleu(counts: np.ndarray, order: int) -> float:
    """Corpus BLEU from the `bleu_counts` of each question, one to a row."""
    length, reference_length, *by_order = counts.sum(axis=0)
    matches, totals = np.reshape(by_order, (-1, 2))[:order].T
    if not matches.all():
        return 0.0
    brevity_penalty = min(0.0, 1 - reference_length / length)
    return float(np.exp(brevity_penalty + np.log(matches / totals).mean()))
