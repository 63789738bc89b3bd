"""EPUB: the chapters of its spine, each read as a page."""

import io
import logging
import zipfile
from collections.abc import Iterator
from functools import partial
from posixpath import basename, dirname, join, normpath
from urllib.parse import unquote

from lxml import etree

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.document import Document
from zoomqa.documents.formats.html import add_page
from zoomqa.documents.formats.writer import Writer

logger = logging.getLogger(__name__)

MAX_READ_BYTES = 100 << 20  # Pages, and their style sheets each time. Pictures aren't unpacked.

_PAGE_TYPES = ("application/xhtml+xml", "text/html", "image/svg+xml", "text/x-oeb1-document")
_DRM_BY_FILE = {
    "META-INF/license.lcpl": "Readium LCP",
    "META-INF/sinf.xml": "Apple FairPlay",
    "META-INF/rights.xml": "Adobe ADEPT",
    "rights.xml": "Kobo",
}


class _Archive:
    def __init__(self, data: bytes, name: str) -> None:
        self._file, self._name, self._read_bytes = zipfile.ZipFile(io.BytesIO(data)), name, 0
        self.paths = set(self._file.namelist())

    def read(self, path: str) -> bytes:
        self._read_bytes += self._file.getinfo(path).file_size
        if self._read_bytes > MAX_READ_BYTES:
            raise ZoomQAError(
                f"{self._name}: unpacks to over the limit of {MAX_READ_BYTES >> 20} MiB of pages"
            )
        with self._file.open(path) as entry:  # Asked for a size, it never unpacks more.
            return entry.read(MAX_READ_BYTES)

    def xml(self, path: str) -> etree._Element:
        return etree.fromstring(self.read(path), etree.XMLParser(resolve_entities=False))

    def style_sheet(self, folder: str, address: str) -> str:
        path = normpath(join(folder, address))
        return self.read(path).decode("utf-8-sig", "replace") if path in self.paths else ""


def read(data: bytes, name: str) -> Document:
    archive, writer = _Archive(data, name), Writer(name)
    root = archive.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = archive.xml(root)
    chapters = dict(_spine(package, dirname(root)))
    _refuse_drm(archive, set(chapters), name)
    for path, media_type in chapters.items():
        part = f", {basename(path)}"
        if path not in archive.paths:
            logger.warning("%s%s: this chapter is missing from the book", name, part)
        elif media_type not in _PAGE_TYPES:
            logger.warning("%s%s: a chapter of the type %s is not read", name, part, media_type)
        else:
            linked = partial(archive.style_sheet, dirname(path))
            is_xml = media_type != "text/html"
            add_page(archive.read(path), writer, name, is_xml=is_xml, part=part, linked=linked)
    return writer.document(title=" ".join((package.findtext(".//{*}title") or "").split()))


def _spine(package: etree._Element, folder: str) -> Iterator[tuple[str, str]]:
    """Each chapter's path and media type."""
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    for reference in package.iterfind("{*}spine/{*}itemref"):
        item = items.get(reference.get("idref"), {"href": reference.get("idref", "")})
        if item.get("media-type") not in _PAGE_TYPES:
            item = items.get(item.get("fallback", ""), item)
        yield normpath(join(folder, unquote(item.get("href")))), item.get("media-type")


def _refuse_drm(archive: _Archive, chapters: set[str], name: str) -> None:
    """A book with none may still have its fonts scrambled."""
    is_locked = "rights.xml" in archive.paths
    if "META-INF/encryption.xml" in archive.paths:
        references = archive.xml("META-INF/encryption.xml").iter("{*}CipherReference")
        is_locked |= any(normpath(unquote(each.get("URI", ""))) in chapters for each in references)
    if is_locked:
        schemes = (f" ({scheme})" for path, scheme in _DRM_BY_FILE.items() if path in archive.paths)
        raise ZoomQAError(
            f"{name}: this book is locked by DRM{next(schemes, '')}, and can't be read"
        )
