"""A recipe's settings: one validated object for the command line, a file and the saved model."""

from zoomqa.settings.base import (
    CHAT,
    DEFAULT,
    FAST,
    AllSettings,
    CausalSettings,
    ConfidenceSettings,
    ModelSettings,
    RecipeSettings,
    Settings,
    absolute_if_path,
    read_overrides,
    settings_class,
)
from zoomqa.settings.selector import SelectorSettings
from zoomqa.settings.supervised import ConZNetSettings, LoopSettings, ReaderSettings, WhySettings

__all__ = [
    "CHAT",
    "DEFAULT",
    "FAST",
    "AllSettings",
    "CausalSettings",
    "ConZNetSettings",
    "ConfidenceSettings",
    "LoopSettings",
    "ModelSettings",
    "ReaderSettings",
    "RecipeSettings",
    "SelectorSettings",
    "Settings",
    "WhySettings",
    "absolute_if_path",
    "read_overrides",
    "settings_class",
]
