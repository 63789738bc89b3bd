"""What the trials share, and how one of them reaches the code of `zoomqa train`."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

from zoomqa.cluster.resources import Share
from zoomqa.data.examples import Example
from zoomqa.index.index import Index
from zoomqa.recipes import recipe_for
from zoomqa.settings import ModelSettings
from zoomqa.settings.preparation import sharing
from zoomqa.training.run import Row, Run
from zoomqa_tuning.space import Space, grid_values


@dataclass(frozen=True)
class Preparation:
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
    ) -> "Preparation":
        marks, widest = sharing(settings), {}
        for name, dimension in space.items():
            if name not in marks:  # Its first value at least need not be prepared again.
                widest[name] = grid_values(dimension)[0]
            elif choose := marks[name].widest:
                widest[name] = choose(grid_values(dimension))
        settings = settings.with_changes(**widest)
        return cls(settings, train, val, index, recipe_for(settings).prepare(train, val, index))

    def validations(
        self, settings: ModelSettings, run: Run, *, workers: int, share: Share
    ) -> Generator[Row, None, None]:
        recipe, prepared = recipe_for(settings), self.prepared
        if _preparing_settings(settings) != _preparing_settings(self.settings):
            prepared = recipe.prepare(self.train, self.val, self.index)
        return recipe.validations(prepared, run, workers=workers, share=share)


def _preparing_settings(settings: ModelSettings) -> dict[str, Any]:
    return settings.model_dump(exclude=set(sharing(settings)))
