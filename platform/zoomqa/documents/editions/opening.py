"""The first lines of a document: its title, and what they state about the document itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from zoomqa.documents.editions.marks import STATUS, VERSION, marks_of
from zoomqa.documents.showing.shown import Shown, markup_within
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.splitting.regions import Region
from zoomqa.documents.structure import Structure
from zoomqa.text.dates import dates_in

_CHARACTERS = 3000
_REGIONS = 14
_TITLE_WORDS = 16
_FIELDS = (
    "title|version|ver|revision|rev|edition|status|effective|valid|dated?|issued?|published"
    "|updated|revised|modified|amended|approved|adopted|expires|expiry|commencement|applies from"
    "|in force|takes effect|with effect|as of|as at|super[sc]edes|replaces"
)
_IS_FIELD = re.compile(
    rf"(?i)(?:.{{1,40}}[.,] )??\W*(?:(?:last|document|policy|review) )?(?:{_FIELDS})(?![a-z])"
)
_CONTROLS = re.compile(r"(?i)\b(?:version|rev|revision|effective)\b")
_IS_STATUS = re.compile(
    rf"(?i)\W*(?:{STATUS})(?: *$| *[^\w\s]| (?:by|on|as|in|since|version|v?\d))"
)
_OF_ITSELF = re.compile(r"(?i)\W*(?:\w+: )?(?:this|these|it|the (?:policy|document|handbook))\b")
_HAS_LABEL = re.compile(r"(?:\S+ ){0,2}\S+:\s")
_MARGIN = re.compile(r"\APage (?:header|footer): ")
_IS_STAMP = re.compile(r"(?i)(?:strictly )?confidential|internal(?: use)?(?: only)?|\S+:\S+")
_FIELD_BREAK = re.compile(r"\n(?=\W*[\w ]{1,24}:(?:\s|$))| [|·•] |; ")


class Opening:
    """It is the same for a file as for what an index keeps of it, which has no heading blocks."""

    def __init__(self, passage: Passage) -> None:
        regions = _first_regions(passage)
        self.lines = list(dict.fromkeys(_lines(regions)))
        self.statements = [line for line in self.lines if is_statement(line)]
        self.title = next(_titles(regions, self.statements), "")
        # Then it may be only the first of its chapters.
        blocks = [region.block for region in regions]
        blocks += passage.structure.blocks[-1:] if passage.structure else ()
        chapters = {block.headings[0] for block in blocks if block.headings}
        self.has_other_titles = self.title in chapters and len(chapters) > 1


def is_statement(line: str) -> bool:
    """Not "From 1 May the fee is $5", which dates a rule and not the document."""
    starts = (_IS_FIELD, _IS_STATUS, _OF_ITSELF, _HAS_LABEL, VERSION)
    return any(start.match(line) for start in starts) or is_date(line)


def is_date(line: str) -> bool:
    return any(date.end - date.start + 2 >= len(line) for date in dates_in(line))


def _first_regions(passage: Passage) -> list[Region]:
    end = passage.start + _CHARACTERS
    start = replace(passage, text=passage.text[:_CHARACTERS], landmarks=())
    if whole := passage.structure:
        blocks = takewhile(lambda block: block.start < end, whole.blocks)
        first = (replace(b, end=min(b.end, end), around=()) for b in islice(blocks, 4 * _REGIONS))
        markup = markup_within(whole.markup, passage.start, end)
        start = replace(start, structure=Structure(tuple(first), tuple(markup)))
    return start.regions()[:_REGIONS]


def _lines(regions: Sequence[Region]) -> Iterator[str]:
    below = {heading for region in regions for heading in region.block.headings[1:]}
    has_dated_sections = sum(map(is_statement, below)) > 1
    for number, region in enumerate(regions):
        block = region.block
        if number < 2:
            yield from block.headings[: 1 if has_dated_sections else None]
        if not block.cells:
            yield from _own_lines(region)
        elif len(block.cells) == 2 or not block.columns:
            yield ": ".join(cell.rstrip(":") for cell in block.cells)
        # A table of revisions, and not one of data that has dates and statuses of its own.
        elif _IS_FIELD.match(block.columns[0]) and _CONTROLS.search(" ".join(block.columns)):
            yield ", ".join(map(": ".join, zip(block.columns, block.cells, strict=False)))


def _own_lines(region: Region) -> Iterator[str]:
    """Short lines stand alone, and longer ones were only wrapped."""
    text = Shown(region.text, region.start, region.markup).text.strip()
    text = re.sub(r"(?m)^(.{0,45})\n(?![a-z])", r"\1 | ", _MARGIN.sub("", text))
    return (" ".join(line.split()) for line in _FIELD_BREAK.split(text) if line.strip())


def _titles(regions: Sequence[Region], statements: Sequence[str]) -> Iterator[str]:
    for line in statements:
        if line.lower().startswith("title: "):
            yield line.partition(" ")[2].strip("\"'")
    margins = [region for region in regions if _MARGIN.match(region.text)]
    for region in [region for region in regions if region not in margins][:4]:
        block = region.block
        for line in block.headings[:1] or ([] if block.cells else list(_own_lines(region))[:2]):
            is_sentence = line.endswith((".", "。", ",", "?", "!")) and not block.headings
            if is_sentence or len(line.split()) > _TITLE_WORDS or re.match(r"\d+[.)] ", line):
                return
            is_field = not block.headings and (_HAS_LABEL.match(line) or not line[0].isalnum())
            if not is_field and not _IS_STAMP.fullmatch(line) and marks_of(line).name:
                yield line
