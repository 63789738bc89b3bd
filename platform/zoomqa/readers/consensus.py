"""Chooses among a reader's drafts by minimum Bayes risk (Kumar and Byrne 2004)."""

from collections.abc import Sequence

from zoomqa.core.answer import Reading
from zoomqa.metrics.rouge import rouge

_SHARPNESS = 6  # How much more a likely draft's vote counts.


def consensus(drafts: Sequence[Reading]) -> Reading:
    """The draft that agrees best with them all. The likeliest is often a fluent guess, alone."""

    def agreement(draft: Reading) -> float:
        return sum(
            other.confidence**_SHARPNESS * rouge(draft.text, [other.text])["rougeL"]
            for other in drafts
        )

    return max(drafts, key=agreement) if len(drafts) > 1 else drafts[0]
