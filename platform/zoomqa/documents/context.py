"""What a reader is given."""

from collections.abc import Iterable

from zoomqa.core.answer import Evidence
from zoomqa.text.words import is_japanese


def join_regions(texts: Iterable[str]) -> str:
    """A reader's context: regions on one line, as hard wrapping means nothing to it."""
    context = " ".join(word for text in texts for word in text.split())
    return context.replace("。 ", "。") if is_japanese(context) else context


def context_of(evidence: Iterable[Evidence]) -> str:
    return join_regions(region.text for region in evidence)
