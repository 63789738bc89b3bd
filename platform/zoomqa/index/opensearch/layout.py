"""A build's settings and fields."""

from zoomqa.index.opensearch.builds import VERSION_KEY
from zoomqa.index.opensearch.generations import ALIVE
from zoomqa.index.opensearch.requests import Json
from zoomqa.index.scoring import SCRIPTS
from zoomqa.index.store import FORMAT_VERSION, Record

# Terms come ready made from the client, so that both back ends have the very same ones.
_TERMS_FIELD = {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
_FIELDS = {
    **{name: {"type": "keyword", "doc_values": False} for name in ("kind", "source", "tags")},
    **{name: {"type": "integer"} for name in ("born", "died")},
    **{f"{kind}_terms": {**_TERMS_FIELD, "similarity": kind} for kind in SCRIPTS},
    "key": {"type": "long", "index": False},
}


def definition(shards: int, replicas: Json) -> Json:
    scores = {kind: {"type": "scripted", "script": {"source": s}} for kind, s in SCRIPTS.items()}
    return {
        "settings": {
            "number_of_shards": shards,
            **replicas,
            "refresh_interval": -1,
            "similarity": scores,
        },
        "mappings": {
            "_meta": {VERSION_KEY: FORMAT_VERSION},
            "dynamic": False,
            "properties": _FIELDS,
        },
    }


def creating(record: Record, generation: int) -> Json:
    fields = record._asdict() | {"tags": record.tags.split(), "born": generation, "died": ALIVE}
    fields[f"{record.kind}_terms"] = fields.pop("terms") or None  # Only those with terms count.
    return {"_op_type": "create", "_id": f"{generation}:{record.key}", "_source": fields}


def record_of(hit: Json) -> Record:
    fields = hit["_source"]
    kind, tags = fields["kind"], " ".join(fields.get("tags", []))
    terms = fields[f"{kind}_terms"] or ""
    return Record(kind, fields["source"], fields["key"], terms, fields["body"], tags)
