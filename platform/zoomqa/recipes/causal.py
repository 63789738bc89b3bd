"""The `causal` recipe: the recogniser's CRF, from texts with marked causes and effects."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from zoomqa.causal.corpus import read_marked
from zoomqa.causal.train import compare_with_rules, train_recogniser
from zoomqa.recipes.base import Figures, Recipe, TrainingJob
from zoomqa.settings import CausalSettings
from zoomqa.training.run import require_empty


@dataclass(frozen=True)
class CausalRecipe(Recipe):
    options: ClassVar = ()
    settings: CausalSettings

    def train(self, job: TrainingJob) -> Figures:
        train, val = read_marked(Path(job.train)), read_marked(Path(job.val))
        require_empty(job.out)
        recogniser = train_recogniser(self.settings, train)
        details = {"recipe": self.settings.recipe, "settings": self.settings.model_dump()}
        recogniser.save(job.out, details)
        return compare_with_rules(recogniser, val)
