"""Whether evidence holds the passage that answers a question."""

import re
from statistics import fmean

_LEAST_HELD = 0.8


def is_found(quote: str, evidence: str) -> bool:
    """Four in five of the quote's words are enough, as it may run past a region's edge."""
    wanted, held = _words(quote), set(_words(evidence))
    return bool(wanted) and fmean(word in held for word in wanted) >= _LEAST_HELD


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
