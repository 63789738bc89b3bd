"""Texts with marked causes and effects, in the layout of the Causal News Corpus."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from zoomqa.causal.clues import Pair, cores
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.tables import Row, read_table
from zoomqa.text.regions import Span

PROSE = Path(__file__).with_name("prose.tsv")
_COLUMN = "text_w_pairs"
_TAG = re.compile(r"<(/?)(ARG[01]|SIG\d)>", re.IGNORECASE)


@dataclass(frozen=True)
class MarkedRelation:
    spans: Pair
    signals: list[Span]


@dataclass
class MarkedText:
    text: str
    relations: list[MarkedRelation] = field(default_factory=list)


def read_marked(path: Path) -> list[MarkedText]:
    """`ARG0` marks the cause, `ARG1` the effect and `SIG0` the clue, one relation to a row.

    Rows with the same text are one text with several relations. A row with no tags has none.
    """
    texts: dict[str, MarkedText] = {}
    for row in read_table(path, [[_COLUMN]]):
        text, spans = _untag(row)
        marked = texts.setdefault(text, MarkedText(text))
        if spans:
            parts = cores(text, spans.pop("ARG0", (0, 0)), spans.pop("ARG1", (0, 0)))
            if parts is None:
                raise row.error("a relation needs both <ARG0>cause</ARG0> and <ARG1>effect</ARG1>")
            marked.relations.append(MarkedRelation(parts, list(spans.values())))
    if not any(marked.relations for marked in texts.values()):
        raise ZoomQAError(f"{path}: holds no marked relation")
    return list(texts.values())


def _untag(row: Row) -> tuple[str, dict[str, Span]]:
    tagged = row.text(_COLUMN).strip()
    opened, spans, removed = {}, {}, 0
    for tag in _TAG.finditer(tagged):
        name, offset = tag[2].upper(), tag.start() - removed
        removed += len(tag[0])
        if not tag[1]:
            opened[name] = offset
        elif name in opened:
            spans[name] = (opened.pop(name), offset)
        else:
            raise row.error(f"</{name}> closes nothing")
    if opened:
        raise row.error(f"<{min(opened)}> is never closed")
    return _TAG.sub("", tagged), spans
