"""Headers and footers: those that are shown, less their page numbers, and each text once."""

import re
from collections.abc import Iterator, Sequence

from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.office.package import Part
from zoomqa.documents.formats.word.blocks import PAGE_NUMBER, Block, Paragraph, Table
from zoomqa.documents.formats.word.markup import W, is_on
from zoomqa.documents.formats.word.tables import one_line

_BESIDE = r"[ \t|•·–—-]{0,9}"
_PAGE = re.compile(
    rf"{_BESIDE}(?:\b(?:pages?|pg?\.|seite|p[aá]gina)[:| ]{{0,3}})?{PAGE_NUMBER}"
    rf"(?: {{0,3}}(?:/|\w{{2,3}}) {{0,3}}(?:{PAGE_NUMBER}|\d+\b))?{_BESIDE}(?:P ?a ?g ?e\b)?",
    re.IGNORECASE,
)


def shown_parts(kind: str, document: Part, sections: Sequence[Element]) -> Iterator[Part]:
    """`kind` is "header" or "footer". A section that names none keeps those of the one before."""
    has_even = is_on(document.root_of("settings"), "evenAndOddHeaders")
    current: dict[str, str] = {}
    paths: dict[str, None] = {}
    for section in sections:
        for reference in section.iterchildren(f"{W}{kind}Reference"):
            current[reference.get(f"{W}type", "default")] = document.path_of(reference)
        uses = {"first": is_on(section, "titlePg"), "default": True, "even": has_even}
        paths |= {current[use]: None for use in uses if uses[use] and use in current}
    return filter(None, map(document.package.part, paths))


def remove_page_numbers(blocks: Sequence[Block]) -> bool:
    """Returns whether there were any."""
    found = False
    for block in blocks:
        if isinstance(block, Table):
            found |= remove_page_numbers([b for r in block.rows for c in r.cells for b in c.blocks])
        elif isinstance(block, Paragraph) and PAGE_NUMBER in block.text:
            block.text, found = _PAGE.sub(" ", block.text), True
    return found


def without_repeats(blocks: Sequence[Block], written: set[object]) -> Iterator[Block]:
    for block in blocks:
        key = one_line([block]) if isinstance(block, Paragraph | Table) else block
        if key and key not in written:
            written.add(key)
            yield block
