"""The parts of an archive, and the links between them."""

import io
import posixpath
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats import COMPOUND_FILE
from zoomqa.documents.formats.office.elements import Element, parse

MAX_XML_BYTES = 100 << 20
MAX_UNPACKED_BYTES = 2 << 30
MAX_ELEMENTS = 3_000_000


class Link(NamedTuple):
    kind: str
    path: str


class Package:
    """A part counts towards the limits each time that it is read."""

    def __init__(
        self,
        data: bytes,
        name: str,
        outer: "Package | None" = None,
        *,
        limits_elements: bool = True,
    ) -> None:
        """A file inside an `outer` one shares its limits. A workbook counts cells, not elements."""
        if data.startswith(COMPOUND_FILE):
            raise ZoomQAError(
                f"{name}: needs a password, or is in the format of Office 2003; save a plain copy"
            )
        self.name, self._limits_elements = name, limits_elements
        self.counts: Counter[str] = outer.counts if outer else Counter()
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        entries = self._archive.infolist()
        xml = sum(e.file_size for e in entries if e.filename.lower().endswith((".xml", ".rels")))
        if xml > MAX_XML_BYTES or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise ZoomQAError(
                f"{name}: unpacks to over the limit of {MAX_XML_BYTES >> 20} MiB of XML, or "
                f"{MAX_UNPACKED_BYTES >> 30} GiB in all; split it"
            )
        self._entries = {_key(entry.filename): entry for entry in entries}

    def __contains__(self, path: str) -> bool:
        return _key(path) in self._entries

    def count(self, amount: int, unit: str, limit: int) -> None:
        self.counts[unit] += amount
        if self.counts[unit] > limit:
            raise ZoomQAError(f"{self.name}: over the limit of {limit:,} {unit}; split it")

    def read(self, path: str) -> bytes:
        """Nothing, if it is missing."""
        entry = self._entries.get(_key(path))
        if entry is None:
            return b""
        self.count(entry.file_size, "bytes of XML", MAX_XML_BYTES)
        with self._archive.open(entry) as file:
            data = file.read(entry.file_size)  # Asked for a size, it never unpacks more.
        if self._limits_elements:  # Before they take any memory.
            self.count(data.count(b"<") - data.count(b"</"), "XML elements", MAX_ELEMENTS)
        return data

    def root(self, path: str) -> Element | None:
        xml = self.read(path)
        return parse(xml) if xml else None

    def part(self, path: str) -> "Part | None":
        root = self.root(path)
        return None if root is None else Part(self, path, root, self.links(path))

    def parts(self, links: dict[str, Link], kind: str) -> Iterator["Part"]:
        return filter(None, map(self.part, paths_of(links, kind)))

    def main(self, usual_path: str) -> "Part":
        part = self.part(next(iter(paths_of(self.links(""), "officeDocument")), usual_path))
        if part is None:
            raise ValueError("its main part is missing")
        return part

    def links(self, path: str) -> dict[str, Link]:
        """From a part to those that it uses, by id. The path "" is the package itself."""
        folder, name = posixpath.split(path)
        listing = self.root(posixpath.join(folder, "_rels", f"{name}.rels"))
        return {
            link.get("Id", ""): Link(
                link.get("Type", "").rpartition("/")[2],
                posixpath.join(folder, link.get("Target", "")),
            )
            for link in ([] if listing is None else listing)
            if link.get("TargetMode") != "External"
        }


class Part(NamedTuple):
    package: Package
    path: str
    root: Element
    links: dict[str, Link]

    def path_to(self, kind: str) -> str:
        """Such as its "styles". Where no link names it, it is looked for under its usual name."""
        usual = posixpath.join(posixpath.dirname(self.path), f"{kind}.xml")
        return next(iter(paths_of(self.links, kind)), usual)

    def related(self, kind: str) -> "Part | None":
        return self.package.part(self.path_to(kind))

    def root_of(self, kind: str) -> Element:
        """An empty one, if the part is missing."""
        root = self.package.root(self.path_to(kind))
        return etree.Element(kind) if root is None else root

    def path_of(self, reference: Element, attribute: str = "id") -> str:
        """Of the part that an element refers to."""
        keys = (key for name, key in reference.items() if name.endswith(f"}}{attribute}"))
        return next((self.links[key].path for key in keys if key in self.links), "")


def paths_of(links: dict[str, Link], kind: str) -> list[str]:
    return [link.path for link in links.values() if link.kind == kind]


def _key(path: str) -> str:
    return posixpath.normpath(unquote(path).replace("\\", "/")).lstrip("/").lower()
