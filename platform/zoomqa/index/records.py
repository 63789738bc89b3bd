"""From documents and files of pairs to the records of an index."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import attrgetter
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

from pydantic import TypeAdapter

from zoomqa.causal.recogniser import Recogniser
from zoomqa.core.cancellation import until_cancelled
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import name_of
from zoomqa.core.tables import read_table
from zoomqa.documents.document import Document
from zoomqa.documents.formats import format_of
from zoomqa.documents.scope import tag, tags_of
from zoomqa.documents.showing.context import searchable
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.splitting.regions import Region
from zoomqa.documents.structure import Block, Markup, Structure
from zoomqa.index.scoring import index_terms
from zoomqa.index.store import Body, Record

_BLOCKS = TypeAdapter(list[Block])
_WINDOW_REGIONS = 5
_WINDOW_STEP = 3
_MAX_TITLE_CHARACTERS = 300


def document_source(document_id: str) -> str:
    return f"document:{document_id}"


def pairs_source(path: str | PathLike[str]) -> str:
    return f"pairs:{name_of(path)}"


def id_of(source: str) -> str:
    return source.partition(":")[2]


def is_document(source: str) -> bool:
    return source == document_source(id_of(source))


def tagged(source: str, origin: str, meta: Mapping[str, Any]) -> str:
    return " ".join([source_tag(source), *tags_of(id_of(source), origin, meta)])


def source_record(source: str, body: Body, tags: str) -> Record:
    return Record.of("source", source, [], body, f"{tags} {file_tag(body['file'])}")


def source_tag(source: str) -> str:
    return tag("source", source)


def file_tag(file: str) -> str:
    return tag("file", file)


def document_records(document: Document, recogniser: Recogniser) -> list[Record]:
    source, passage = document_source(document.id), Passage.whole(document)
    regions, title = passage.regions(), title_of(document.id, document.meta)
    tags, records = tagged(source, document.origin, document.meta), []
    firsts = range(0, max(len(regions) - _WINDOW_REGIONS + _WINDOW_STEP, 1), _WINDOW_STEP)
    for first in until_cancelled(firsts):
        if window := regions[first : first + _WINDOW_REGIONS]:
            terms = passage_terms(title, window)
            records.append(Record.of("passage", source, terms, _body(document, window), tags))
    return records + relation_records(passage, regions, recogniser, tags)


def title_of(document_id: str, meta: Mapping[str, Any]) -> str:
    """A file's name often says what its text takes for granted."""
    name = PurePath(document_id).stem if format_of(document_id) else ""
    return f"{name} {str(meta.get('title') or '')[:_MAX_TITLE_CHARACTERS]}"


def passage_terms(title: str, window: Sequence[Region]) -> list[str]:
    """Those of the title and of the headings further up count once, however often they stand."""
    above = [title, *(heading for region in window for heading in region.block.headings[:-1])]
    own = [term for region in window for term in _terms(searchable(region))]
    return [*dict.fromkeys(term for text in above for term in _terms(text)), *own]


_terms = lru_cache(maxsize=64)(index_terms)  # Windows overlap.


def _body(document: Document, window: Sequence[Region]) -> Body:
    return {
        "document_id": document.id,
        "start": window[0].start,
        "text": document.text[window[0].start : window[-1].end],
        "landmarks": [(region.start, region.location) for region in window],
        "blocks": _BLOCKS.dump_python([region.block for region in window], exclude_defaults=True),
        "markup": [markup for region in window for markup in region.markup],
    }


def passage_of(bodies: Sequence[Body]) -> Passage:
    """From one document's windows, in order, each of which overlaps the one before."""
    start, text = bodies[0]["start"], ""
    for body in bodies:
        text += body["text"][start + len(text) - body["start"] :]
    landmarks = {(offset, place) for body in bodies for offset, place in body["landmarks"]}
    structure = None
    if "blocks" in bodies[0]:  # Version 1 kept none.
        blocks = {block for body in bodies for block in _BLOCKS.validate_python(body["blocks"])}
        markup = {Markup(*each) for body in bodies for each in body["markup"]}
        structure = Structure(tuple(sorted(blocks, key=attrgetter("start"))), tuple(sorted(markup)))
    return Passage(bodies[0]["document_id"], start, text, tuple(sorted(landmarks)), structure)


def relation_records(
    passage: Passage, regions: Sequence[Region], recogniser: Recogniser, tags: str = ""
) -> list[Record]:
    """From prose alone, and without its markup."""
    prose = [region for region in regions if region.block.kind in ("paragraph", "item")]
    starts = list(accumulate((len(region.plain) + 1 for region in prose), initial=0))
    spans = [(start, end - 1) for start, end in pairwise(starts)]
    source, records = document_source(passage.document_id), dict[tuple[str, str], Record]()
    for relation in recogniser.find(" ".join(region.plain for region in prose), spans):
        edges = (*relation.cause_span, *relation.effect_span)
        first, last = (prose[bisect_right(starts, at) - 1] for at in (min(edges), max(edges) - 1))
        text = passage.text_at(first.start, last.end)
        place = {"start": first.start, "end": last.end, "text": text, "location": first.location}
        record = _relation(source, relation.cause, relation.effect, tags, place)
        records.setdefault((relation.cause, relation.effect), record)
    return list(records.values())


def pair_records(path: Path, source: str) -> Iterator[Record]:
    seen, tags = set(), tagged(source, name_of(path.resolve()), {})
    for row in read_table(path, [["cause"], ["effect"]]):
        record = _relation(source, row.text("cause"), row.text("effect"), tags, {})
        if record.key not in seen:
            seen.add(record.key)
            yield record
    if not seen:
        raise ZoomQAError(f"{path}: holds no cause-effect pairs")


def _relation(source: str, cause: str, effect: str, tags: str, place: Body) -> Record:
    body = {"cause": " ".join(cause.split()), "effect": " ".join(effect.split())}
    return Record.of("relation", source, index_terms(effect), body | place, tags)
