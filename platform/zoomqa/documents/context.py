"""What a reader is given, in answering, in rewards and in training alike."""

from collections.abc import Iterable, Sequence

from zoomqa.documents.regions import Region
from zoomqa.text.words import is_japanese

_ENDINGS = (".", "!", "?", ":", ";", ",", "。", "：")


def context_of(regions: Sequence[Region]) -> str:
    return join_regions(context_parts(regions))


def context_parts(regions: Sequence[Region]) -> list[str]:
    """One for each region, after its heading and its lead-in where those have not been said."""
    parts: list[str] = []
    section: tuple[str, tuple[str, ...]] | None = None
    said: set[str] = set()
    for region in regions:
        block, words = region.block, []
        if (region.document_id, block.headings) != section:
            section, said = (region.document_id, block.headings), set()
            words += [_ended(heading, ":") for heading in block.headings[-1:]]
        if block.lead and block.lead not in said:
            words.append(_ended(block.lead, ":"))
        if (text := statement(region)) not in said:
            words.append(text)
        said |= {block.lead, text}
        parts.append(" ".join(words))
    return parts


def statement(region: Region) -> str:
    """A row is put into sentences, as a reader can't tell a cell's column by its position."""
    block = region.block
    if not block.cells:
        return region.plain if block.kind == "paragraph" else _ended(region.plain, ".")
    if block.kind == "header":
        return _ended(", ".join(dict.fromkeys(filter(None, block.cells))), ".")
    label, *values = block.cells
    columns = [*block.columns, *[""] * (len(block.cells) - len(block.columns))]
    if not values:
        return _ended(f"{columns[0]}: {label}" if columns[0] else label, ".")
    if not block.columns:
        return _ended(f"{_ended(label, ':')} {', '.join(filter(None, values))}".strip(), ".")
    facts = (
        _ended(f"{' in '.join(filter(None, [label, column]))} is {value}", ".")
        for column, value in zip(columns[1:], values, strict=False)
        if value
    )
    return " ".join(facts)


def searchable(region: Region) -> str:
    """What a question is matched against: a region together with its heading and its lead-in."""
    block = region.block
    text = " ".join([*block.columns, *block.cells]) if block.cells else region.plain
    return " ".join([*block.headings[-1:], block.lead, text]).strip()


def join_regions(texts: Iterable[str]) -> str:
    """On one line, as hard wrapping means nothing to a reader."""
    context = " ".join(word for text in texts for word in text.split())
    return context.replace("。 ", "。") if is_japanese(context) else context


def _ended(text: str, mark: str) -> str:
    return text if not text or text.endswith(_ENDINGS) else text + mark
