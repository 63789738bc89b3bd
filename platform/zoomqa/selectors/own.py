"""A model's own selector, whichever kind its recipe saved."""

from dataclasses import replace
from pkgutil import resolve_name

from zoomqa.selectors.base import Selector, SelectorOptions
from zoomqa.selectors.policy import PolicySelector, Shortlists
from zoomqa.selectors.version_2 import PREFIX, Version2Policy
from zoomqa.settings.saved import SavedModel


def load_own(model: SavedModel, options: SelectorOptions) -> Selector:
    return resolve_name(model.settings.selector_loader)(model, options)


def load_policy(
    model: SavedModel, options: SelectorOptions, shortlists: Shortlists | None = None
) -> PolicySelector:
    has_earlier_picker = any(name.startswith(PREFIX) for name in model.weights())
    return (Version2Policy if has_earlier_picker else PolicySelector)(model, options, shortlists)


def load_bundled(model: SavedModel, options: SelectorOptions) -> Selector:
    """The one that a reader learned from, with as many picks as the reader is used to."""
    sentences = options.sentences or model.settings.sample_size or None
    return load_own(model.bundled_selector(), replace(options, sentences=sentences))
