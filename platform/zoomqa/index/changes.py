"""What came of a change to an index."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from zoomqa.core.errors import ZoomQAError
from zoomqa.index.records import id_of

_MOST_NAMED = 5


@dataclass
class Changes:
    """The first four count documents and files of pairs; the next two, records newly made."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    passages: int = 0
    relations: int = 0
    removed_ids: list[str] = field(default_factory=list, compare=False)

    def note_removal(self, sources: set[str]) -> None:
        self.removed, self.removed_ids = len(sources), sorted(map(id_of, sources))


class IncompleteSyncError(ZoomQAError):
    """Some of what was named could not be synced. The rest was, with these `changes`."""

    def __init__(self, failures: Sequence[str], changes: Changes) -> None:
        super().__init__(failures, changes)
        self.failures, self.changes = failures, changes

    def __str__(self) -> str:
        more = f"; and {len(self.failures) - _MOST_NAMED} more" * (len(self.failures) > _MOST_NAMED)
        return (
            f"{'; '.join(self.failures[:_MOST_NAMED])}{more}. The rest is synced. What the index "
            "had from there is kept, as a disk may not be mounted: --remove it if it is gone"
        )
