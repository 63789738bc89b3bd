"""What the trials share, and how one of them reaches the code of `zoomqa train`."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from zoomqa.cluster.shares import Share
from zoomqa.data.examples import Example
from zoomqa.index.index import Index
from zoomqa.settings import ModelSettings, SelectorSettings
from zoomqa.training.run import Row, Run
from zoomqa_tuning.space import Space, corners

# Prepared at the one extreme, from which each trial filters what it needs.
_FILTERED = {"theta": min, "sample_size": max, "agtd": max}
# A trial that changes one of these has to prepare for itself.
_SHAPING = ("chunk_words", "max_causes", "encoder", "causal_features", "selector", "window_words")


@dataclass(frozen=True)
class Work:
    settings: ModelSettings
    train: Sequence[Example]
    val: Sequence[Example]
    index: Index | None
    prepared: Any

    @classmethod
    def shared(
        cls,
        settings: ModelSettings,
        space: Space,
        train: Sequence[Example],
        val: Sequence[Example],
        index: Index | None,
    ) -> "Work":
        names = [name for name in (*_FILTERED, *_SHAPING) if name in space]
        pick: Mapping[str, Any] = {name: _FILTERED.get(name, min) for name in names}
        widest = settings.but(**{name: pick[name](corners(space[name])) for name in names})
        return cls(widest, train, val, index, _recipe(widest).prepare(widest, train, val, index))

    def validations(
        self, settings: ModelSettings, run: Run, *, workers: int, share: Share
    ) -> Generator[Row, None, None]:
        recipe, prepared = _recipe(settings), self.prepared
        if any(getattr(settings, n, None) != getattr(self.settings, n, None) for n in _SHAPING):
            prepared = recipe.prepare(settings, self.train, self.val, self.index)
        return recipe.validations(settings, prepared, run, workers=workers, share=share)


def _recipe(settings: ModelSettings) -> Any:
    """A module with `prepare` and `validations`. RLlib takes seconds to import, hence not both."""
    is_selector = isinstance(settings, SelectorSettings)
    return import_module("zoomqa_envs.train" if is_selector else "zoomqa.training.supervised")
