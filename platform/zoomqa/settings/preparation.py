"""Marks on settings, which say when a sweep's trials can share the slow work before training.

A setting with no mark is taken to shape that work, so a new one can never reuse stale features.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel

Value = TypeVar("Value")


@dataclass(frozen=True)
class Shared:
    """Work that was prepared at the `widest` of several values serves them all."""

    widest: Callable[[Iterable[Any]], Any] | None = None


InTraining = Annotated[Value, Shared()]  # Nothing that is prepared depends on it.
ServesHigher = Annotated[Value, Shared(min)]
ServesLower = Annotated[Value, Shared(max)]


def sharing(settings: BaseModel) -> dict[str, Shared]:
    return {
        name: mark
        for name, field in type(settings).model_fields.items()
        for mark in field.metadata
        if isinstance(mark, Shared)
    }
