"""What all settings share: validation, and reading them from a file and the command line."""

import difflib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.files import read_text
from zoomqa.core.registry import RECIPES, SELECTORS
from zoomqa.settings.preparation import InTraining, ServesHigher, ServesLower
from zoomqa.settings.upgrades import upgraded

DEFAULT = "default"  # In place of a model's folder or a reader's name: the one that is shipped.
CHAT, FAST = "chat", "fast"  # The readers that answer, and that train, unless another is named.
_NAMES = (DEFAULT, CHAT, FAST)


def resolved_reader(reader: str | None) -> str | None:
    """A name for the reader that still means it in another folder, or under a new default."""
    return CHAT if reader == DEFAULT else absolute_if_path(reader)


def absolute_if_path(name: str | None) -> str | None:
    """Makes a path absolute, to be found from any working directory. Other names are unchanged."""
    is_path = name and name not in _NAMES and os.path.exists(name)  # noqa: PTH110 (never raises)
    return str(Path(str(name)).resolve()) if is_path else name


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

    def with_changes(self, **changes: Any) -> Self:
        """A copy with these changes. None leaves a setting as it is."""
        return self.of(self.model_dump() | {k: v for k, v in changes.items() if v is not None})


class RecipeSettings(Settings):
    recipe: ClassVar[str]  # Its name in the table of recipes.

    @classmethod
    def as_saved(cls, saved: Mapping[str, Any], changes: Mapping[str, Any] = {}) -> Self:
        """The settings of a model or a run, which may be from an earlier release."""
        settings = upgraded(cls.recipe, saved)
        groups = {n: _mapping(settings.get(n)) | v for n, v in changes.items() if _mapping(v)}
        return cls.of({**settings, **changes, **groups})

    @classmethod
    def for_training(cls, given: Mapping[str, Any]) -> Self:
        """The settings of a new run. A recipe that starts from a saved model takes some from it."""
        return cls.of(given)


def settings_class(recipe: str) -> Any:
    return resolve_name(RECIPES[recipe].settings)


class ModelSettings(RecipeSettings):
    """What every saved model knows about finding its evidence."""

    sample_size: ServesLower[int] = Field(default=5, ge=1, le=100)
    """How many regions the reader gets."""
    chunk_words: int = Field(default=0, ge=0, le=1000)
    """Regions are chunks of this many words; 0 is sentences."""
    theta: ServesHigher[float | None] = Field(default=None, ge=0, lt=1)
    """θ: a causal relation is used if the cosine of its effect's terms and the question's is above
    this. It means the same in an index of any size."""
    min_tf_idf: float = Field(default=1.0, ge=0)
    """With no `theta`, a relation is used if its tf-idf is above this. Scores grow with the index,
    so the default leaves out weak matches in a short document, and hardly any in a large index."""
    max_causes: int = Field(default=5, ge=1, le=1000)
    """The most relations to use for a question."""
    passages: int = Field(default=20, ge=1, le=1000)
    """How many windows to fetch from an index, for a question that names no document."""
    seed: InTraining[int] = Field(default=0, ge=0, lt=2**31)
    """Seeds the weights, the order of the questions and the draws."""
    metric: InTraining[str]

    @property
    def selector_loader(self) -> str:
        """The name of what loads the model's own selector, as in the table of selectors."""
        return SELECTORS["bm25"]

    def reader_in(self, folder: Path) -> str:
        """The name of the reader that the model in `folder` answers with."""
        return str(folder)


class CausalSettings(RecipeSettings):
    recipe = "causal"

    epochs: int = Field(default=120, ge=1)
    """The most iterations of L-BFGS."""
    l1: float = Field(default=0.25, ge=0)
    """The L1 penalty, which keeps the model small."""
    l2: float = Field(default=0.3, ge=0)
    """The L2 penalty."""
    prose: int = Field(default=3, ge=0, le=100)
    """How often to add the package's model-written sentences from stories and manuals."""


class ConfidenceSettings(RecipeSettings):
    recipe = "confidence"

    model: str = DEFAULT
    """The model to calibrate: `default`, or a trained one. It is copied to `--out`."""
    reader: str | None = None
    """Another reader, such as `fast`, for a selector's model to answer with from now on."""
    withheld: float = Field(default=0.07, ge=0, lt=1)
    """With `--unanswerable`, the threshold is set to withhold this share of the right answers."""
    questions: int = Field(default=1000, ge=10)
    """Use at most this many questions of each data set, evenly spread."""


class AllSettings(RecipeSettings):
    recipe = "all"

    selector: dict[str, Any] = {}
    """The settings of that recipe, each given as `selector.KEY=VALUE`."""
    reader: dict[str, Any] = {}
    """Likewise, `reader.KEY=VALUE`."""
    confidence: dict[str, Any] = {}
    """Likewise, `confidence.KEY=VALUE`."""
    val_share: float = Field(default=0.2, gt=0, le=0.5)
    """Without `--val`, the share of the questions to validate on. Whole documents are kept back."""
    test_share: float = Field(default=0.2, ge=0, le=0.4)
    """The share that only measures the gain. With 0, the validation questions measure it."""
    questions: int = Field(default=300, ge=10)
    """How many to write, for a folder of documents."""
    writer: str | None = None
    """The chat model or endpoint that writes them. By default it is the model's reader."""
    slow_questions: int = Field(default=40, ge=0)
    """The most questions on which the default reader's gain is measured. Each is read twice if
    its evidence changed."""


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def read_overrides(file: Path | None, assignments: Iterable[str]) -> dict[str, Any]:
    """The settings in a YAML or JSON file, with `KEY=VALUE` or `GROUP.KEY=VALUE` on top."""
    try:
        values = yaml.safe_load(read_text(file)) or {} if file else {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:  # A bad date; deep nesting.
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
