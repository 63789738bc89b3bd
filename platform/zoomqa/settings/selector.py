"""The settings of `zoomqa train selector`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from zoomqa.settings.base import DEFAULT, FAST, ModelSettings, anchored, trained_with
from zoomqa.settings.preparation import InTraining

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_USUAL_RECIPE = {"algorithm": "replay", "warm_start": 4, "learning_rate": 0.01}


class SelectorSettings(ModelSettings):
    recipe = "selector"

    reader: InTraining[str] = FAST
    """What writes the answers: `fast`, `chat`, a hub name, a folder, a model or an endpoint."""
    reward_reader: InTraining[str | None] = None
    """A quicker reader for rewards and validation. By default `reader` does both."""
    encoder: str = ENGLISH_ENCODER
    """The frozen model whose token vectors the policy compares."""
    causal_features: bool = True
    """Whether the policy sees which regions share words with the retrieved causes."""
    stop_at: InTraining[float] = Field(default=1, gt=0, le=1)
    """In answering, stop short of `sample_size` once three or more regions hold this much of the
    policy's probability. With 1 it never stops early."""
    width: InTraining[int] = Field(default=48, ge=1, le=1024)
    """The policy's hidden size."""
    layers: InTraining[int] = Field(default=4, ge=0, le=10)
    """Convolutions over neighbouring regions. Each doubles how far the policy sees."""
    start: InTraining[str] = DEFAULT
    """The first weights: `default` (the shipped policy), `untrained`, or a saved model."""
    warm_start: InTraining[int] = Field(default=0, ge=0)
    """Passes of learning from answer overlap, before reinforcement learning."""
    algorithm: InTraining[Literal["reinforce", "ppo", "replay"]] = "reinforce"
    """`reinforce` or `ppo`, which train the scores; or `replay`, which trains a picker on them.
    Unless this, `baseline` or `entropy` is given, `train` takes `replay`, with `warm_start=4` and
    `learning_rate=0.01`."""
    word_price: InTraining[float] = Field(default=0.001, ge=0)
    """Under `replay`, what each word that the reader gets takes off a reward of at most 1."""
    likelihood_weight: InTraining[float] = Field(default=0.5, ge=0)
    """Under `replay`, how much the reader's probability of the reference adds to the reward."""
    restraint: InTraining[float] = Field(default=0.0005, ge=0)
    """Under `replay`, the weight of a penalty for moving away from the policy's own scores."""
    baseline: InTraining[Literal["minibatch", "question"]] = "minibatch"
    """What REINFORCE subtracts: the mean reward of the `minibatch`, or of the same `question`."""
    draws: InTraining[int] = Field(default=4, ge=2)
    """Episodes of each question in a minibatch, under the `question` baseline. Under `replay`,
    the most at a time."""
    epochs: InTraining[float] = Field(default=3, ge=0)
    """An epoch is as many episodes as there are training questions. Fractions are allowed."""
    batch_size: InTraining[int] = Field(default=64, ge=2, le=4096)
    """Episodes to an update, over all workers."""
    learning_rate: InTraining[float] = Field(default=2e-3, gt=0)
    """Adam's step size in reinforcement learning."""
    entropy: InTraining[float] = Field(default=0.0, ge=0)
    """The weight of a bonus for keeping choices open."""
    validate_every: InTraining[int] = Field(default=2048, ge=1)
    """Episodes between validations, each of which also saves a checkpoint."""
    metric: InTraining[Literal["val_rougeL", "val_reward"]] = "val_rougeL"
    """What chooses the best model."""

    @classmethod
    def for_training(cls, given: Mapping[str, Any]) -> Self:
        """It picks as its start does, and takes the usual recipe unless one of RLlib's is meant."""
        from zoomqa.settings.saved import SavedModel

        suggested: dict[str, Any] = {}
        if (start := cls.of({"start": given.get("start", DEFAULT)}).start) != "untrained":
            inherited = {"sample_size", "stop_at", "width", "layers"}
            suggested |= SavedModel.load(start).settings.model_dump(include=inherited)
        if given.keys().isdisjoint({"algorithm", "baseline", "entropy"}):
            suggested |= _USUAL_RECIPE
        return cls.of({**suggested, **given})

    def episodes_in_step(self, workers: int) -> int:
        """A batch has to be a multiple of this."""
        if self.algorithm == "replay":
            return 1
        return max(workers, 1) * (self.draws if self.baseline == "question" else 1)

    @property
    def judge(self) -> str:
        """The reader whose answers are rewarded."""
        return self.reward_reader or self.reader

    @property
    def selector_loader(self) -> str:
        return "zoomqa.selectors.policy:PolicySelector"

    def reader_in(self, folder: Path) -> str:
        return self.reader

    @field_validator("reader", "reward_reader")
    @classmethod
    def _name_reader(cls, name: str | None) -> str | None:
        return trained_with(name)

    @field_validator("encoder")
    @classmethod
    def _anchor_folder(cls, name: str | None) -> str | None:
        return anchored(name)

    @model_validator(mode="after")
    def _check_baseline(self) -> Self:
        if self.baseline == "question" and self.algorithm == "ppo":
            raise ValueError("baseline=question is for reinforce; ppo learns its own baseline")
        if self.baseline == "question" and self.batch_size % self.draws:
            raise ValueError(f"batch_size={self.batch_size} isn't a multiple of draws={self.draws}")
        return self
