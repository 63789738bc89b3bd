"""A recipe's settings: one validated object for the command line, a file and the saved model."""

from zoomqa.settings.base import (
    DEFAULT,
    CausalSettings,
    ConfidenceSettings,
    ModelSettings,
    Settings,
    anchored,
    read_overrides,
)
from zoomqa.settings.selector import SelectorSettings
from zoomqa.settings.supervised import ConZNetSettings, LoopSettings, ReaderSettings, WhySettings

__all__ = [
    "DEFAULT",
    "RECIPES",
    "CausalSettings",
    "ConZNetSettings",
    "ConfidenceSettings",
    "LoopSettings",
    "ModelSettings",
    "ReaderSettings",
    "SelectorSettings",
    "Settings",
    "WhySettings",
    "anchored",
    "read_overrides",
]

RECIPES: dict[str, type[ModelSettings]] = {
    settings.recipe: settings
    for settings in (SelectorSettings, ReaderSettings, ConZNetSettings, WhySettings)
}
