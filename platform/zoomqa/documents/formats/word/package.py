"""The parts of a Word file, and the links between them."""

import posixpath
import zipfile
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats.drawings.parts import parse
from zoomqa.documents.formats.office import MAX_XML_BYTES, checked_archive
from zoomqa.documents.formats.word.markup import Element, M, R, W
from zoomqa.documents.formats.word.simplify import simplify

MAX_ELEMENTS = 3_000_000
MAX_PARAGRAPHS = 300_000

# A Strict file differs in these, and in the namespaces of drawings, which aren't looked at.
_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W,
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": R,
    b"http://purl.oclc.org/ooxml/officeDocument/math": M,
}


class Link(NamedTuple):
    kind: str
    path: str


@dataclass
class Size:
    """Of all that has been read of a file, and of the files inside it."""

    unpacked: int = 0
    elements: int = 0
    paragraphs: int = 0


class Package:
    def __init__(self, data: bytes, name: str, size: Size) -> None:
        self.name, self.size = name, size
        self._archive = zipfile.ZipFile(checked_archive(data, name))
        self._entries = {_key(entry.filename): entry for entry in self._archive.infolist()}

    def main(self) -> "Part":
        paths = (link.path for link in self.links("").values() if link.kind == "officeDocument")
        part = self.part(next(paths, "word/document.xml"))
        if part is None or part.root.find(f"{W}body") is None:
            raise ValueError("it holds no Word document")
        return part

    def part(self, path: str) -> "Part | None":
        root = self._parsed(path)
        if root is None:
            return None
        self.size.paragraphs += sum(1 for _ in root.iter(f"{W}p"))
        self._check(self.size.paragraphs, MAX_PARAGRAPHS, "paragraphs")
        return Part(self, simplify(root), self.links(path))

    def links(self, path: str) -> dict[str, Link]:
        folder, name = posixpath.split(path)
        root = self._parsed(posixpath.join(folder, "_rels", f"{name}.rels"))
        return {
            link.get("Id", ""): Link(
                link.get("Type", "").rpartition("/")[2],
                posixpath.join(folder, link.get("Target", "")),
            )
            for link in ([] if root is None else root)
            if link.get("TargetMode") != "External"
        }

    def read(self, path: str) -> bytes | None:
        entry = self._entries.get(_key(path))
        if entry is None:
            return None
        self.size.unpacked += entry.file_size
        self._check(self.size.unpacked, MAX_XML_BYTES, "bytes of XML")
        data = self._archive.read(entry)
        self.size.elements += data.count(b"<") - data.count(b"</")  # Before they take any memory.
        self._check(self.size.elements, MAX_ELEMENTS, "XML elements")
        return data

    def _parsed(self, path: str) -> Element | None:
        data = self.read(path)
        if not data:
            return None
        for strict, usual in _STRICT.items():
            data = data.replace(strict, usual.strip("{}").encode())
        root = parse(data)
        if root.getroottree().docinfo.doctype:
            raise ValueError(f"{path} has a DTD, which Word doesn't allow")
        return root

    def _check(self, amount: int, limit: int, unit: str) -> None:
        if amount > limit:
            raise ZoomQAError(f"{self.name}: over the limit of {limit:,} {unit}; split it")


class Part(NamedTuple):
    package: Package
    root: Element
    links: dict[str, Link]

    def related(self, kind: str) -> "Part | None":
        """Such as its "styles" or its "footnotes"."""
        paths = (link.path for link in self.links.values() if link.kind == kind)
        return self.package.part(next(paths, f"word/{kind}.xml"))

    def root_of(self, kind: str) -> Element | None:
        part = self.related(kind)
        return part.root if part else None

    def path_of(self, reference: Element, attribute: str = "id") -> str:
        link = self.links.get(reference.get(R + attribute, ""))
        return link.path if link else ""


def _key(path: str) -> str:
    return posixpath.normpath(unquote(path).replace("\\", "/")).lstrip("/").lower()
