"""A document."""

from dataclasses import dataclass, field

from zoomqa.documents.landmarks import Landmarks

STDIN = "-"


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    # Where the text came from, if not from the lines of a file named `id`.
    landmarks: Landmarks = field(default=(), compare=False, repr=False, kw_only=True)
    # For a document that is known by its path: the real one, however it was spelt.
    file: str = field(default="", compare=False, repr=False, kw_only=True)
    # The real path of the file that held it, perhaps among others; or `STDIN`.
    origin: str = field(default="", compare=False, repr=False, kw_only=True)
