"""A model's own selector, whichever kind its recipe saved."""

from dataclasses import replace
from pkgutil import resolve_name

from zoomqa.selectors.base import Selector, SelectorOptions
from zoomqa.settings.saved import SavedModel


def load_own(model: SavedModel, options: SelectorOptions) -> Selector:
    return resolve_name(model.settings.selector_loader)(model, options)


def load_kept(model: SavedModel, options: SelectorOptions) -> Selector:
    """The one that a reader learned from, with as many picks as the reader is used to."""
    sentences = options.sentences or model.settings.sample_size or None
    return load_own(model.bundled_selector(), replace(options, sentences=sentences))
