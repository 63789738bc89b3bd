"""A stretch of a document."""

from dataclasses import dataclass, field

from zoomqa.documents.document import Document
from zoomqa.documents.landmarks import Landmarks, line_landmarks, locate
from zoomqa.text.regions import split_regions


@dataclass(frozen=True)
class Passage:
    """A stretch of a document, from character `start`: all of it, an excerpt or one region."""

    document_id: str
    start: int
    text: str
    landmarks: Landmarks = field(
        default=(), hash=False
    )  # Compared, as caches are keyed by passage.

    @classmethod
    def whole(cls, document: Document) -> "Passage":
        return cls(document.id, 0, document.text, document.landmarks)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def regions(self, chunk_words: int) -> list["Passage"]:
        landmarks = self.landmarks or line_landmarks(self.document_id, self.text)
        regions = []
        for start, end in split_regions(self.text, chunk_words):
            offset = self.start + start
            place = ((offset, locate(landmarks, offset)),)
            regions.append(Passage(self.document_id, offset, self.text[start:end], place))
        return regions
