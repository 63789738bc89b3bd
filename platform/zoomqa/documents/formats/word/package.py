"""A Word file, whose parts are simplified as they are read."""

from zoomqa.documents.formats.office.elements import Element, parse
from zoomqa.documents.formats.office.package import Package
from zoomqa.documents.formats.word.markup import M, R, W
from zoomqa.documents.formats.word.simplify import simplify

MAX_PARAGRAPHS = 300_000

# A Strict file differs in these, and in the namespaces of drawings, which aren't looked at.
_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W,
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": R,
    b"http://purl.oclc.org/ooxml/officeDocument/math": M,
}


class WordPackage(Package):
    def root(self, path: str) -> Element | None:
        xml = self.read(path)
        if not xml:
            return None
        for strict, usual in _STRICT.items():
            xml = xml.replace(strict, usual.strip("{}").encode())
        root = parse(xml)
        if root.getroottree().docinfo.doctype:
            raise ValueError(f"{path} has a DTD, which Word doesn't allow")
        self.count(sum(1 for _ in root.iter(f"{W}p")), "paragraphs", MAX_PARAGRAPHS)
        return simplify(root) if root.tag.startswith(W) else root
