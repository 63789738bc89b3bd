"""EPUB: the chapters of its spine, each read as a page."""

import logging
from collections.abc import Iterator
from functools import partial
from posixpath import basename, dirname, join, normpath
from urllib.parse import unquote

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.document import Document
from zoomqa.documents.formats.html import add_page
from zoomqa.documents.formats.office.elements import Element, parse
from zoomqa.documents.formats.office.package import Package
from zoomqa.documents.formats.writer import Writer

logger = logging.getLogger(__name__)

_PAGE_TYPES = ("application/xhtml+xml", "text/html", "image/svg+xml", "text/x-oeb1-document")
_DRM_BY_FILE = {
    "META-INF/license.lcpl": "Readium LCP",
    "META-INF/sinf.xml": "Apple FairPlay",
    "META-INF/rights.xml": "Adobe ADEPT",
    "rights.xml": "Kobo",
}


def read(data: bytes, name: str) -> Document:
    archive, writer = Package(data, name, limits_elements=False), Writer(name)
    path = parse(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
    package = parse(archive.read(path))
    chapters = dict(_spine(package, dirname(path)))
    _refuse_drm(archive, set(chapters), name)
    for path, media_type in chapters.items():
        part = f", {basename(path)}"
        if path not in archive:
            logger.warning("%s%s: this chapter is missing from the book", name, part)
        elif media_type not in _PAGE_TYPES:
            logger.warning("%s%s: a chapter of the type %s is not read", name, part, media_type)
        else:
            linked = partial(_style_sheet, archive, dirname(path))
            is_xml = media_type != "text/html"
            add_page(archive.read(path), writer, name, is_xml=is_xml, part=part, linked=linked)
    return writer.document(title=" ".join((package.findtext(".//{*}title") or "").split()))


def _style_sheet(archive: Package, folder: str, address: str) -> str:
    return archive.read(join(folder, address)).decode("utf-8-sig", "replace")


def _spine(package: Element, folder: str) -> Iterator[tuple[str, str]]:
    """Each chapter's path and media type."""
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    for reference in package.iterfind("{*}spine/{*}itemref"):
        item = items.get(reference.get("idref"), {"href": reference.get("idref", "")})
        if item.get("media-type") not in _PAGE_TYPES:
            item = items.get(item.get("fallback", ""), item)
        yield normpath(join(folder, unquote(item.get("href")))), item.get("media-type")


def _refuse_drm(archive: Package, chapters: set[str], name: str) -> None:
    """A book with none may still have its fonts scrambled."""
    is_locked = "rights.xml" in archive
    if "META-INF/encryption.xml" in archive:
        references = parse(archive.read("META-INF/encryption.xml")).iter("{*}CipherReference")
        is_locked |= any(normpath(unquote(each.get("URI", ""))) in chapters for each in references)
    if is_locked:
        schemes = (f" ({scheme})" for path, scheme in _DRM_BY_FILE.items() if path in archive)
        raise ZoomQAError(
            f"{name}: this book is locked by DRM{next(schemes, '')}, and can't be read"
        )
