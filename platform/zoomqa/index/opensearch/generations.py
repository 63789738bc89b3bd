"""How a build is amended in one step, although OpenSearch has no transactions.

Each change has a number. It marks the records that it adds as born in that generation, and those
that it removes as having died in it. Searches go by one document, the head, which names the last
generation that was committed. Writing the head only if nobody else has is the commit.
"""

import secrets
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from opensearchpy import ConflictError, OpenSearch

from zoomqa.index.opensearch.connection import PRIMARIES

HEAD = "head"
ALIVE = -1  # As the generation in which a record died.
# A writer that was overtaken may go on for a while, and must not undo a later one's mark.
DYING = "ctx._source.died = Math.max(ctx._source.died, params.generation)"

Clause = dict[str, Any]


@dataclass(frozen=True)
class Head:
    committed: int = 0
    claimed: int = 0  # The last generation that a writer began.
    abandoned: tuple[int, ...] = ()
    writer: str = ""
    # Where it was read, and its version there.
    build: str = field(default="", compare=False)
    version: tuple[int, int] = field(default=(0, 0), compare=False)

    @classmethod
    def read(cls, client: OpenSearch, index: str, **routing: str) -> "Head | None":
        """None in a build from before version 3, and where there is no build."""
        found = client.get(index=index, id=HEAD, ignore=404, **routing)
        if not found.get("found"):
            return None
        fields = found["_source"] | {"abandoned": tuple(found["_source"]["abandoned"])}
        version = found["_seq_no"], found["_primary_term"]
        return cls(**fields, build=found["_index"], version=version)

    @property
    def state(self) -> tuple[str, int]:
        """While this stays the same, so do the visible records."""
        return self.build, self.committed

    def document(self) -> dict[str, Any]:
        return {k: v for k, v in asdict(self).items() if k not in ("build", "version")}

    def visible(self) -> Clause:
        born = {"range": {"born": {"lte": self.committed}}}
        return {"bool": {"filter": born, "must_not": self.garbage()}}

    def garbage(self) -> Clause:
        """It is deleted before the next commit, so those that died earlier need no mention."""
        dead, unborn = {"term": {"died": self.committed}}, {"terms": {"born": self.abandoned}}
        return {"bool": {"should": [dead, unborn]}}

    def claiming(self) -> "Head":
        """Takes over from any other writer, as one that was killed looks like one at work."""
        abandoned = self.abandoned + ((self.claimed,) if self.claimed > self.committed else ())
        token = secrets.token_hex(8)
        return replace(self, claimed=self.claimed + 1, abandoned=abandoned, writer=token)

    def committing(self) -> "Head":
        return replace(self, committed=self.claimed)

    def write(self, client: OpenSearch, alias: str) -> "Head | None":
        """None if another writer has changed the head since this one was read."""
        condition = dict(zip(("if_seq_no", "if_primary_term"), self.version, strict=True))
        try:
            done = client.index(
                index=alias, id=HEAD, body=self.document(), require_alias=True, **condition
            )
        except ConflictError:  # Perhaps with our own first try, whose answer was lost.
            now = Head.read(client, alias, preference=PRIMARIES)
            return now if now and (now == self or now._follows_commit(self)) else None
        return replace(self, version=(done["_seq_no"], done["_primary_term"]))

    def _follows_commit(self, other: "Head") -> bool:
        is_commit = other.committed == other.claimed
        return is_commit and self.committed >= other.claimed and other.claimed not in self.abandoned
