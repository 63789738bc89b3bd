"""ROUGE through rouge-score, whose own tokeniser would drop every non-ASCII letter."""

from collections.abc import Sequence
from statistics import fmean

from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import Tokenizer

from zoomqa.text.words import stems

ROUGE_KINDS = ("rouge1", "rouge2", "rougeL")


class _UnicodeTokenizer(Tokenizer):
    def tokenize(self, text: str) -> list[str]:
        return stems(text)


_SCORER = RougeScorer(list(ROUGE_KINDS), tokenizer=_UnicodeTokenizer())


def rouge(answer: str, references: Sequence[str]) -> dict[str, float]:
    """Each kind's F1 with stemming, from 0 to 1, against the reference that suits it best.

    With no reference, the question is one to refuse, and only an empty answer is right.
    """
    if not references:
        return dict.fromkeys(ROUGE_KINDS, float(not answer))
    best = _SCORER.score_multi(references, answer)
    return {kind: float(best[kind].fmeasure) for kind in ROUGE_KINDS}


def reward(answer: str, references: Sequence[str]) -> float:
    """ConZNet's reward (section 2.4): the mean of the ROUGE-1, -2 and -L F-scores."""
    return fmean(rouge(answer, references).values())
