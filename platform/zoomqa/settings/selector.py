"""The settings of `zoomqa train selector`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator

from zoomqa.core.registry import REWARDS
from zoomqa.settings.base import DEFAULT, FAST, ModelSettings, absolute_if_path, resolved_reader
from zoomqa.settings.preparation import InTraining

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_INHERITED = {"sample_size", "stop_at", "max_passages", "width", "layers", "picker_layers"}


class SelectorSettings(ModelSettings):
    recipe = "selector"

    reader: InTraining[str] = FAST
    """What writes the answers: `fast`, `chat`, a hub name, a folder, a model or an endpoint. The
    picker learns to pick whole passages for a chat reader, and sentences for another."""
    reward_reader: InTraining[str | None] = None
    """A quicker reader for rewards and validation. By default `reader` does both."""
    encoder: str = ENGLISH_ENCODER
    """The frozen model whose token vectors the scorer compares."""
    causal_features: bool = True
    """Whether the scorer sees which regions share words with the retrieved causes."""
    stop_at: InTraining[float] = Field(default=1, gt=0, le=1)
    """With no picker, stop short of `sample_size` once three or more regions hold this much of the
    scorer's probability. With 1 it never stops early."""
    max_passages: InTraining[int] = Field(default=12, ge=1, le=16)
    """The most passages that are picked for a chat reader. Others get up to `sample_size`."""
    width: InTraining[int] = Field(default=48, ge=1, le=1024)
    """The scorer's hidden size."""
    layers: InTraining[int] = Field(default=4, ge=0, le=10)
    """The scorer's convolutions over neighbouring regions. Each doubles how far it sees."""
    picker_layers: InTraining[int] = Field(default=1, ge=0, le=10)
    """The hidden layers with which the picker weighs a candidate."""
    start: str = DEFAULT
    """The first weights: `default` (the shipped policy), `untrained`, or a saved model."""
    freeze_scorer: bool = False
    """Train only the picker. A sweep's trials then share their shortlists, which is much faster."""
    warm_start: InTraining[int] = Field(default=4, ge=0)
    """Passes of learning from where the answers' words are, before reinforcement learning."""
    algorithm: InTraining[Literal["reinforce", "ppo"]] = "reinforce"
    """Which of RLlib's algorithms trains the picker."""
    reward: InTraining[str] = "recall"
    """`recall` is how much of the reference the picks hold, which needs no reader. `rouge` is the
    paper's: the mean of the ROUGE-1, -2 and -L F-scores of the reader's answer."""
    word_price: InTraining[float] = Field(default=0.0005, ge=0)
    """What each word that is picked takes off a reward of at most 1."""
    may_stop: InTraining[bool] = True
    """Whether the picker decides when it has enough. Or else it takes a fixed number of picks."""
    baseline: InTraining[Literal["minibatch", "question"]] = "question"
    """What REINFORCE subtracts: the mean reward of the same `question`, or of the `minibatch`."""
    draws: InTraining[int] = Field(default=8, ge=2)
    """Episodes of each question in a minibatch, under the `question` baseline."""
    epochs: InTraining[float] = Field(default=16, ge=0)
    """An epoch is as many episodes as there are training questions. Fractions are allowed."""
    batch_size: InTraining[int] = Field(default=256, ge=2, le=4096)
    """Episodes to an update, over all workers."""
    learning_rate: InTraining[float] = Field(default=1e-3, gt=0)
    """Adam's step size in reinforcement learning."""
    validate_every: InTraining[int] = Field(default=8192, ge=1)
    """Episodes between validations, each of which also saves a checkpoint."""
    metric: InTraining[Literal["val_rougeL", "val_reward", "val_recall"]] = "val_rougeL"
    """What chooses the best model. Only `val_rougeL` needs the reader whatever the reward."""
    word_budget: InTraining[float] = Field(default=250, gt=0)
    """`val_recall` is scaled down as far as the picks' mean words are over this."""

    @classmethod
    def for_training(cls, given: Mapping[str, Any]) -> Self:
        """The networks' sizes and the number of picks default to those of the `start` model."""
        from zoomqa.settings.saved import SavedModel

        if (start := cls.of({"start": given.get("start", DEFAULT)}).start) == "untrained":
            return cls.of(given)
        return cls.of({**SavedModel.load(start).settings.model_dump(include=_INHERITED), **given})

    def most_picks(self, unit: str) -> int:
        return self.max_passages if unit == "passages" else self.sample_size

    @property
    def needs_reader(self) -> bool:
        return REWARDS[self.reward].needs_reader or self.metric == "val_rougeL"

    @property
    def rewarded_reader(self) -> str:
        """The reader whose answers are rewarded."""
        return self.reward_reader or self.reader

    @property
    def selector_loader(self) -> str:
        return "zoomqa.selectors.own:load_policy"

    def reader_in(self, folder: Path) -> str:
        return self.reader

    @field_validator("reader", "reward_reader")
    @classmethod
    def _name_reader(cls, name: str | None) -> str | None:
        return resolved_reader(name)

    @field_validator("reward")
    @classmethod
    def _check_reward(cls, name: str) -> str:
        if name not in REWARDS:
            raise ValueError(f"choose one of {', '.join(REWARDS)}")
        return name

    @field_validator("encoder", "start")
    @classmethod
    def _absolute_folder(cls, name: str | None) -> str | None:
        return name if name == "untrained" else absolute_if_path(name)
