"""The records of an index, as this release would write them."""

import json
import logging
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import get_args

from zoomqa.index.holdings import Holdings
from zoomqa.index.records import id_of, passage_of, passage_terms, source_record, tagged, title_of
from zoomqa.index.store import FORMAT_VERSION, Kind, Record, Store

logger = logging.getLogger(__name__)


def kept_records(store: Store, old: Holdings, dropped: Callable[[], set[str]]) -> Iterator[Record]:
    gone = dropped()
    records = (r for kind in get_args(Kind) for r in store.records(kind) if r.source not in gone)
    if store.version() in (None, FORMAT_VERSION):
        yield from records
        return
    logger.info(
        "upgrading the index, once; to filter by meta, index the documents that have some again"
    )

    @lru_cache(maxsize=4096)
    def tags(source: str) -> str:
        return tagged(source, old.origin(source), {})

    for record in records:
        source, body = record.source, json.loads(record.body)
        if record.kind == "source":
            yield source_record(source, body | {"origin": old.origin(source)}, tags(source))
        elif record.kind == "passage":
            terms = passage_terms(title_of(id_of(source), {}), passage_of([body]).regions())
            yield record._replace(terms=" ".join(terms), tags=tags(source))
        else:
            yield record._replace(tags=tags(source))
