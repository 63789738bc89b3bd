"""A document."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from zoomqa.documents.landmarks import Landmarks
from zoomqa.documents.structure import Structure

STDIN = "-"


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    meta: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False, kw_only=True)
    # Without one, it is found in the text.
    structure: Structure | None = field(default=None, compare=False, repr=False, kw_only=True)
    # Where the text came from, if not from the lines of a file named `id`.
    landmarks: Landmarks = field(default=(), compare=False, repr=False, kw_only=True)
    # For a document that is known by its path: the real one, however it was spelt.
    file: str = field(default="", compare=False, repr=False, kw_only=True)
    # The real path of the file that held it, perhaps among others; or `STDIN`.
    origin: str = field(default="", compare=False, repr=False, kw_only=True)
    # That file's path as it was spelt.
    path: str = field(default="", compare=False, repr=False, kw_only=True)
