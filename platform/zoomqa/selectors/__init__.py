"""Selectors score the regions of documents for a question."""

from zoomqa.caches import CACHE_MB
from zoomqa.errors import ZoomQAError
from zoomqa.saved import SavedModel
from zoomqa.selectors.base import Selector
from zoomqa.selectors.baselines import BM25Selector, EverythingSelector


def load_selector(
    name: str,
    model: SavedModel,
    sentences: int | None = None,
    *,
    threads: int | None = None,
    cache_mb: int = CACHE_MB,
) -> Selector:
    settings = model.settings
    if sentences is not None and sentences < 1:
        raise ZoomQAError("sentences must be 1 or more")
    sample_size = sentences or settings.sample_size
    if name == "all":
        return EverythingSelector()
    if name == "bm25":
        return BM25Selector(sample_size, settings.chunk_words)
    if name != "policy":
        raise ZoomQAError(f'unknown selector "{name}"; choose policy, bm25 or all')

    # Imported here because they bring in torch, which the other selectors do without.
    from zoomqa.selectors.features import Observer
    from zoomqa.selectors.policy import Policy, PolicySelector

    policy = Policy(width=settings.width, layers=settings.layers)
    policy.load(model.weights)
    return PolicySelector(policy, Observer(settings, threads, cache_mb), sample_size)
