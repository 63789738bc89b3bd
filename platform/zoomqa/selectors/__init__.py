"""Selectors score the regions of documents for a question. Their table is in `core.registry`."""

from pkgutil import resolve_name

from zoomqa.core.caches import CACHE_MB
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.registry import SELECTORS
from zoomqa.selectors.base import Selector, SelectorOptions
from zoomqa.settings.saved import SavedModel


def load_selector(
    selector: str | Selector,
    model: SavedModel,
    sentences: int | None = None,
    *,
    threads: int | None = None,
    cache_mb: int = CACHE_MB,
) -> Selector:
    if sentences is not None and sentences < 1:
        raise ZoomQAError("sentences must be 1 or more")
    if isinstance(selector, Selector):
        return selector
    if selector not in SELECTORS:
        raise ZoomQAError(f'unknown selector "{selector}"; choose one of {", ".join(SELECTORS)}')
    return resolve_name(SELECTORS[selector])(model, SelectorOptions(sentences, threads, cache_mb))
