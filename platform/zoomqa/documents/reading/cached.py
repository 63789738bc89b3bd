"""Reading a file that an earlier command may have read."""

import logging
from functools import cache

from pydantic import TypeAdapter

from zoomqa.core import disk_cache
from zoomqa.core.warnings import recording_warnings
from zoomqa.documents.document import Document
from zoomqa.documents.formats.recognition import read_file_bytes

logger = logging.getLogger(__name__)


def read_cached(data: bytes, name: str) -> Document:
    """The file's warnings, such as of scanned pages, are given each time."""
    if not disk_cache.is_open():
        return read_file_bytes(data, name)
    key = ("document", name, data)
    if kept := disk_cache.get(*key):
        document, warnings = _codec().validate_json(kept)
        for warning in warnings:
            logger.warning("%s", warning)
        return document
    with recording_warnings() as warnings:
        document = read_file_bytes(data, name)
    disk_cache.put(_codec().dump_json((document, warnings), exclude_defaults=True), *key)
    return document


@cache
def _codec() -> TypeAdapter[tuple[Document, list[str]]]:
    return TypeAdapter(tuple[Document, list[str]])
