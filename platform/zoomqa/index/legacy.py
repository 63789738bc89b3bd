"""What an index from an earlier release lacks, and how that is made up for."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.reading.sources import is_readable_kind
from zoomqa.documents.scope import Scope
from zoomqa.index.records import (
    document_source,
    id_of,
    passage_of,
    passage_terms,
    source_record,
    tagged,
    title_of,
)
from zoomqa.index.store import FORMAT_VERSION, Record

logger = logging.getLogger(__name__)


def check_filtering(version: int, scopes: Iterable[Scope], location: object) -> None:
    if version < FORMAT_VERSION and any(scopes):
        raise ZoomQAError(
            f"{location}: an index from an earlier release can't be filtered; "
            "run zoomqa index on its documents again"
        )


def origins_in(passages: Iterable[Record]) -> dict[str, str]:
    """In version 1, only its passages say which JSON Lines file a source came from."""
    origins = {}
    for body in (json.loads(record.body) for record in passages):
        for _, place in body.get("landmarks", [])[:1]:
            path, found, _ = place.rpartition(", line ")
            if found:
                origins[document_source(body["document_id"])] = os.path.realpath(path)
    return origins


def guessed_route(document_id: str, file: str) -> str:
    """Where no route was kept, a link shows in a file that doesn't end as its id does."""
    ending = [part for part in Path(os.path.normpath(document_id)).parts if part != os.pardir]
    is_path = file and is_readable_kind(Path(document_id.partition(", line ")[0]))
    is_linked = is_path and list(Path(file).parts[-len(ending) :]) != ending
    return os.path.abspath(document_id) if is_linked else ""  # noqa: PTH100 (it follows no link)


def upgraded(
    records: Iterable[Record], version: int | None, origin_of: Callable[[str], str]
) -> Iterator[Record]:
    """The records of an index of this `version`, as this release would write them."""
    if version in (None, FORMAT_VERSION):
        yield from records
        return
    logger.info(
        "upgrading the index, once; to filter by meta, index the documents that have some again"
    )

    @lru_cache(maxsize=4096)
    def tags(source: str) -> str:
        return tagged(source, origin_of(source), {})

    for record in records:
        source, body = record.source, json.loads(record.body)
        if record.kind == "source":
            yield source_record(source, body | {"origin": origin_of(source)}, tags(source))
        elif record.kind == "passage":
            terms = passage_terms(title_of(id_of(source), {}), passage_of([body]).regions())
            yield record._replace(terms=" ".join(terms), tags=tags(source))
        else:
            yield record._replace(tags=tags(source))
