"""The parts of an .xlsx file. Names are matched without their namespaces, which Strict changes."""

import posixpath
import zipfile
from typing import NamedTuple
from urllib.parse import unquote

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats.drawings.parts import Element, parse
from zoomqa.documents.formats.office import MAX_XML_BYTES, checked_archive


class Link(NamedTuple):
    kind: str
    path: str


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self._name, self._unpacked = name, 0
        self._archive = zipfile.ZipFile(checked_archive(data, name))
        self._entries = {e.filename.lower().replace("\\", "/"): e for e in self._archive.infolist()}

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._entries

    def read(self, path: str) -> bytes:
        """A part counts each time that it is used."""
        entry = self._entries[path.lower()]
        self._unpacked += entry.file_size
        if self._unpacked > MAX_XML_BYTES:
            limit = f"the limit of {MAX_XML_BYTES >> 20} MiB of XML"
            raise ZoomQAError(f"{self._name}: unpacks to over {limit}; split it")
        return self._archive.read(entry)

    def root(self, path: str) -> Element:
        return parse(self.read(path))

    def links(self, path: str) -> dict[str | None, Link]:
        """To the other parts that it uses, by id."""
        folder, file = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        links = {}
        for each in self.root(listing) if listing in self else ():
            target = posixpath.normpath(
                posixpath.join("/", folder, unquote(each.get("Target", "")))
            )
            if each.get("TargetMode") != "External" and target.lstrip("/") in self:
                kind = each.get("Type", "").rpartition("/")[2]
                links[each.get("Id")] = Link(kind, target.lstrip("/"))
        return links


def paths_of(links: dict[str | None, Link], kind: str) -> list[str]:
    return [link.path for link in links.values() if link.kind == kind]


def link_id(element: Element, name: str = "id") -> str | None:
    return next((str(v) for k, v in element.attrib.items() if str(k).endswith(f"}}{name}")), None)
