"""A recipe's settings: one validated object for the command line, a file and the saved model."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from zoomqa.errors import ZoomQAError, first_line
from zoomqa.files import read_text


def anchored(name: str | None) -> str | None:
    """A folder as an absolute path, to be found from any working directory. A name stays."""
    return str(Path(name).resolve()) if name and Path(name).is_dir() else name


class Settings(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Validates, and words the first fault as one line."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            name, cause = ".".join(map(str, fault["loc"])), fault["msg"]
            if fault["type"] == "extra_forbidden":
                close = difflib.get_close_matches(name, cls.model_fields, n=1)
                hint = f"did you mean {close[0]}?" if close else "see --help or the docs"
                raise ZoomQAError(f'unknown setting "{name}"; {hint}') from error
            subject = f"setting {name}={fault['input']}" if name else "settings"
            raise ZoomQAError(f"{subject}: {cause.removeprefix('Value error, ')}") from error

    def but(self, **changes: Any) -> Self:
        """A copy with these changes. None leaves a setting as it is."""
        return self.of(self.model_dump() | {k: v for k, v in changes.items() if v is not None})


class SelectorSettings(Settings):
    reader: str = "google/flan-t5-base"
    """The seq2seq model that writes the answers: a hub name or a folder."""
    reward_reader: str | None = None
    """A quicker reader for rewards and validation. By default `reader` does both."""
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """The frozen model whose token vectors the policy compares."""
    sample_size: int = Field(default=5, ge=1, le=100)
    """How many regions the reader gets."""
    chunk_words: int = Field(default=0, ge=0, le=1000)
    """Regions are chunks of this many words; 0 is sentences."""
    causal_features: bool = True
    """Whether the policy sees which regions share words with the retrieved causes."""
    theta: float = Field(default=1.0, ge=0)
    """θ: a causal relation is used if its tf-idf score is above this."""
    max_causes: int = Field(default=5, ge=1, le=1000)
    """The most relations to use for a question."""
    passages: int = Field(default=20, ge=1, le=1000)
    """How many windows to fetch from an index, for a question that names no document."""
    width: int = Field(default=48, ge=1, le=1024)
    """The policy's hidden size."""
    layers: int = Field(default=4, ge=0, le=10)
    """Convolutions over neighbouring regions. Each doubles how far the policy sees."""
    start: str = "default"
    """The first weights: `default` (the shipped policy), `untrained`, or a saved model."""
    warm_start: int = Field(default=0, ge=0)
    """Passes of learning from answer overlap, before reinforcement learning."""
    algorithm: Literal["reinforce", "ppo"] = "reinforce"
    """`reinforce` or `ppo`."""
    baseline: Literal["minibatch", "question"] = "minibatch"
    """What REINFORCE subtracts: the mean reward of the `minibatch`, or of the same `question`."""
    draws: int = Field(default=4, ge=2)
    """Episodes of each question in a minibatch, under the `question` baseline."""
    epochs: float = Field(default=3, ge=0)
    """An epoch is as many episodes as there are training questions. Fractions are allowed."""
    batch_size: int = Field(default=64, ge=2, le=4096)
    """Episodes to an update, over all workers."""
    learning_rate: float = Field(default=2e-3, gt=0)
    """Adam's step size in reinforcement learning."""
    entropy: float = Field(default=0.0, ge=0)
    """The weight of a bonus for keeping choices open."""
    validate_every: int = Field(default=2048, ge=1)
    """Episodes between validations, each of which also saves a checkpoint."""
    seed: int = Field(default=0, ge=0, lt=2**31)
    """Seeds the weights, the order of the questions and the draws."""

    @property
    def judge(self) -> str:
        """The reader whose answers are rewarded."""
        return self.reward_reader or self.reader

    @field_validator("reader", "reward_reader", "encoder")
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


class CausalSettings(Settings):
    epochs: int = Field(default=120, ge=1)
    """The most iterations of L-BFGS."""
    l1: float = Field(default=0.25, ge=0)
    """The L1 penalty, which keeps the model small."""
    l2: float = Field(default=0.3, ge=0)
    """The L2 penalty."""
    prose: int = Field(default=3, ge=0, le=100)
    """How often to add the package's model-written sentences from stories and manuals."""


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def read_overrides(file: Path | None, assignments: Iterable[str]) -> dict[str, Any]:
    """The settings in a YAML or JSON file, with `KEY=VALUE` or `GROUP.KEY=VALUE` on top."""
    try:
        values = yaml.safe_load(read_text(file)) or {} if file else {}
    except yaml.YAMLError as error:
        raise ZoomQAError(f"{file}: not valid YAML ({first_line(error)})") from error
    if not isinstance(values, dict):
        raise ZoomQAError(f"{file}: expected lines of `setting: value`")
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise ZoomQAError(f'--set takes KEY=VALUE, not "{assignment}"')
        group, dot, name = key.strip().rpartition(".")
        values |= {group: {**_mapping(values.get(group)), name: value}} if dot else {name: value}
    return values
