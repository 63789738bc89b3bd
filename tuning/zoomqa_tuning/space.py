"""Search spaces: for each swept setting, a list of values or a range."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np
import yaml
from pydantic import model_validator

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import read_text
from zoomqa.settings import ModelSettings, Settings, read_overrides

MAX_TRIALS = 10_000
_GRID_POINTS = 3
_DRAWS_PER_TRIAL = 50

Choice = dict[str, Any]  # A value for each swept setting.


class Range(Settings):
    """From `low` to `high`, both included."""

    low: float
    high: float
    log: bool = False
    whole: bool = False  # Set from the setting's own type.

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be below high")
        if self.log and self.low <= 0:
            raise ValueError("a log range must begin above zero")
        return self

    def at(self, share: float) -> float:
        low, high = (self.low - 0.5, self.high + 0.5) if self.whole else (self.low, self.high)
        value = low * (high / low) ** share if self.log else low + share * (high - low)
        return self.tidy(value)

    def tidy(self, value: float) -> float:
        """Three figures, which keeps tables and commands short."""
        if self.whole:
            return round(min(max(value, self.low), self.high))
        return min(max(float(f"{value:.3g}"), self.low), self.high)


Space = dict[str, list[Any] | Range]


def read_space(path: Path) -> dict[str, Any]:
    space = read_overrides(path, [])
    if not space:
        raise ZoomQAError(f"{path}: names no setting to sweep")
    names = [name.value for name, _ in yaml.compose(read_text(path), yaml.SafeLoader).value]
    for name in names:
        if names.count(name) > 1:
            raise ZoomQAError(f"{path}: {name} is there twice")
    return space


def checked(
    given: Mapping[str, Any], recipe: type[ModelSettings], fixed: Mapping[str, Any], source: str
) -> Space:
    """Every listed value, and both ends of every range, must make valid settings."""
    space: Space = {}
    for name, values in given.items():
        try:
            if name in fixed:
                raise ZoomQAError("it is also fixed for all trials")
            if name in ("metric", "val_questions"):
                raise ZoomQAError("it can't be swept, as the trials' scores would not compare")
            space[name] = _dimension(str(name), values, recipe, fixed)
        except ZoomQAError as error:
            raise ZoomQAError(f"{source}: {name}: {error}") from error
    return space


def _dimension(
    name: str, values: object, recipe: type[ModelSettings], fixed: Mapping[str, Any]
) -> list[Any] | Range:
    def valid(value: object) -> Any:
        if value is None:
            raise ZoomQAError("null can't be swept")
        return getattr(recipe.of({**fixed, name: value}), name)

    if isinstance(values, list) and values:
        return list(dict.fromkeys(map(valid, values)))
    if not isinstance(values, dict) or not {"low", "high"} <= values.keys():
        raise ZoomQAError("expected a list of values, or {low: A, high: B, log: false}")
    low = valid(values["low"])
    valid(values["high"])
    if type(low) not in (int, float):
        raise ZoomQAError("it is not a number, so it takes a list of values")
    return Range.of({**values, "whole": isinstance(low, int)})


def grid_values(dimension: list[Any] | Range) -> list[Any]:
    """What a grid tries: a list as it is, and a range at its ends and its middle."""
    if isinstance(dimension, list):
        return dimension
    return list(dict.fromkeys(map(dimension.at, np.linspace(0, 1, _GRID_POINTS).tolist())))


def grid(space: Space) -> list[Choice]:
    axes = [grid_values(dimension) for dimension in space.values()]
    if (size := math.prod(map(len, axes))) > MAX_TRIALS:
        raise ZoomQAError(f"the grid has {size:,} points, over the limit of {MAX_TRIALS:,}")
    return [dict(zip(space, values, strict=True)) for values in product(*axes)]


def draws(space: Space, count: int, seed: int) -> list[Choice]:
    """Distinct random choices. A smaller count gives a prefix; a small space may run out."""
    generator = np.random.default_rng(seed)
    drawn: dict[tuple[Any, ...], None] = {}
    for _ in range(_DRAWS_PER_TRIAL * count):
        drawn[tuple(_at(dimension, generator.random()) for dimension in space.values())] = None
        if len(drawn) == count:
            break
    return [dict(zip(space, values, strict=True)) for values in drawn]


def _at(dimension: Sequence[Any] | Range, share: float) -> Any:
    if isinstance(dimension, Range):
        return dimension.at(share)
    return dimension[int(share * len(dimension))]
