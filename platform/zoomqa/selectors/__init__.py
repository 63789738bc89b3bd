"""Selectors score the regions of documents for a question."""

from zoomqa.core.caches import CACHE_MB
from zoomqa.core.errors import ZoomQAError
from zoomqa.selectors.base import Selector
from zoomqa.selectors.baselines import BM25Selector, EverythingSelector
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.settings.supervised import UNLEARNED_SELECTORS, PickedSettings


def load_selector(
    name: str,
    model: SavedModel,
    sentences: int | None = None,
    *,
    threads: int | None = None,
    cache_mb: int = CACHE_MB,
) -> Selector:
    """`policy` is the model's own selector. A trained reader has the one that it learned from."""
    settings = model.settings
    if sentences is not None and sentences < 1:
        raise ZoomQAError("sentences must be 1 or more")
    sample_size = sentences or settings.sample_size
    if name == "policy" and isinstance(settings, PickedSettings):
        if settings.selector in UNLEARNED_SELECTORS:
            name = settings.selector
        else:
            model = SavedModel.load(model.folder / "selector")
    if name == "all":
        return EverythingSelector()
    if name == "bm25":
        return BM25Selector(sample_size, settings.chunk_words)
    if name != "policy":
        raise ZoomQAError(f'unknown selector "{name}"; choose policy, bm25 or all')
    # Imported here, as each brings in a large library that the other selectors do without.
    if isinstance(model.settings, SelectorSettings):
        from zoomqa.selectors.policy import PolicySelector

        # A number that the user gave, or that a reader was trained with, is kept to.
        stop_at = (
            settings.stop_at if isinstance(settings, SelectorSettings) and not sentences else 1
        )
        return PolicySelector(model, sample_size, stop_at, threads, cache_mb)
    from zoomqa.selectors.zoom import ZoomSelector

    return ZoomSelector(model, sample_size)
