"""What a chat reader is given: passages, under their document's name and their headings."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from pathlib import PurePath

from zoomqa.documents.formats.tick_boxes import in_words
from zoomqa.documents.showing.context import statement
from zoomqa.documents.splitting.regions import Region

_GAP_CHARACTERS = 1  # Between two sentences of a paragraph.
_OPENS_ITEM = re.compile(r"\s*(?:[^\w\s]|\(?\w{1,3}[.)])\s")


def excerpts_of(regions: Sequence[Region]) -> str:
    lines: list[str] = []
    labels = labels_of(regions)
    for document_id, own in groupby(regions, lambda region: region.document_id):
        title, label = title_of(document_id), labels.get(document_id, "")
        if title := label if label.startswith(title) else f"{title}: {label}".removesuffix(": "):
            lines.append(f"# {title}")
        above: tuple[str, ...] = ()
        for headings, section in groupby(own, lambda region: region.block.headings):
            lines += [
                f"#{'#' * depth} {heading}"
                for depth, heading in enumerate(headings, start=1)
                if headings[:depth] != above[:depth] or depth == len(headings)
            ]
            lines += _lines(list(section))
            above = headings
    return "\n".join(lines)


def labels_of(regions: Sequence[Region]) -> dict[str, str]:
    """The title and date of each document, where there are several or one was chosen of several.

    One that stands alone gets none, as confidence was calibrated without.
    """
    editions = {region.document_id: region.edition for region in regions}
    if len(editions) == 1 and not any(edition.set_aside for edition in editions.values()):
        return {}
    # With the words that asked for it, or a reader can't tell that 2022's is the one for 2023.
    return {
        id_: f"{edition.label} [{edition.chosen_for}]" if edition.chosen_for else edition.label
        for id_, edition in editions.items()
    }


def line_of(region: Region) -> str:
    block = region.block
    if block.kind == "row" and block.cells:
        cells = zip_longest(block.columns, map(in_words, block.cells), fillvalue="")
        return "- " + "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
    if block.kind == "code":
        return region.text.strip("\n")
    text = in_words(statement(region))  # A text file's tick boxes are still as they were typed.
    return f"- {text}" if block.kind == "item" else text


def goes_on(before: Region, region: Region) -> bool:
    """Whether they are consecutive sentences of one paragraph, or of one item."""
    kind = region.block.kind
    if before.block.kind != kind or not 0 <= region.start - before.end <= _GAP_CHARACTERS:
        return False
    if kind == "item":
        return before.plain.endswith(".") and not _OPENS_ITEM.match(region.text)
    return kind == "paragraph"


def _lines(section: Sequence[Region]) -> Iterator[str]:
    line = ""
    for before, region in zip([None, *section], section, strict=False):
        if before and goes_on(before, region):
            line += f" {in_words(region.plain)}"
            continue
        if line:
            yield line
        lead = region.block.lead
        if lead and not (before and lead in (before.block.lead, before.plain)):
            yield lead
        line = line_of(region)
    yield line


def title_of(document_id: str) -> str:
    """The file's name, and not its folder. An id such as "1" says nothing."""
    words = " ".join(re.split(r"[\s_-]+", PurePath(document_id).stem))
    return words if any(map(str.isalpha, words)) else ""
