"""Markdown, through markdown-it. Offsets point into the file itself."""

import re
from collections.abc import Sequence
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from zoomqa.documents.formats.aligner import Aligner, replaced
from zoomqa.documents.formats.writer import superscript
from zoomqa.documents.landmarks import line_starts
from zoomqa.documents.reading.outline import MINOR_LEVEL
from zoomqa.documents.splitting.tables import TableRow
from zoomqa.documents.structure import Structure

_PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"---\r?\n(\w+:.*?)\n---[ \r]*(?=\n)", re.DOTALL)
# Any other, such as the <String> of List<String>, is something that the author meant to show.
_TAG_NAMES = (
    "a|abbr|b|blockquote|br|center|code|del|details|div|d[dlt]|em|font|h[1-6r]|i|img|ins|kbd|li"
    "|mark|[ou]l|p|picture|pre|r[pt]|ruby|s|samp|small|span|strike|strong|su[bp]|summary|table"
    "|tbody|t[dhrt]|thead|u|var|wbr"
)
_TAG = re.compile(rf"<(/?)({_TAG_NAMES})(?:[\s/][^<>]*)?>", re.IGNORECASE)
_HIDDEN = re.compile(
    rf"<!--(?:(?!<!--).)*?-->|~~[^~\n]++~~|(?<=\])\([^()\n]*+\)|{_TAG.pattern}",
    re.DOTALL | re.IGNORECASE,
)
_UNSHOWN_BLOCK = re.compile(r"\s*<(?:!|script\b|style\b)", re.IGNORECASE)
_UNSHOWN_TAGS = ("del", "s", "strike", "rt", "rp")


def parse(text: str, name: str = "") -> Structure:
    aligner, body = Aligner(text, _HIDDEN), text
    if front := _FRONT_MATTER.match(text):
        aligner.enter(*front.span(1))
        aligner.add("paragraph", front[1])
        body = "\n" * front[0].count("\n") + text[front.end() :]
    starts = [*line_starts(text), len(text)]
    rows: list[TableRow] = []
    cells: list[str] = []
    numbers: list[int] = []  # The next of each numbered list that is open.
    depth, label = 0, ""
    for opening, token in pairwise([Token("", "", 0), *_PARSER.parse(body)]):
        if token.map:
            first_line = token.map[0] + (token.type == "fence")
            aligner.enter(starts[first_line], starts[token.map[1]])
        match token.type:
            case "ordered_list_open":
                numbers.append(int(token.attrs.get("start", 1)))
            case "ordered_list_close":
                numbers.pop()
            case "list_item_open" | "list_item_close":
                depth, label = depth + token.nesting, ""
                if token.info:  # Items are shown in sequence, whatever numbers were typed.
                    label = replaced(token.info, str(numbers[-1])) + f"{token.markup} "
                    numbers[-1] += 1
            case "inline" if opening.type in ("th_open", "td_open"):
                cells.append(_shown(token.children or []))
            case "inline":
                _add_inline(aligner, opening, token.children or [], depth, label)
                label = ""
            case "tr_close":
                rows.append(aligner.row(cells, is_header=not rows))
                cells = []
            case "table_close":
                aligner.outline.table(rows)
                rows = []
            case "fence" | "code_block":
                aligner.add("code", token.content)
            case "html_block" if _TAG.search(token.content) or _UNSHOWN_BLOCK.match(token.content):
                from zoomqa.documents.formats.html import add_html

                add_html(token.content, aligner)
            case "html_block":
                aligner.add("paragraph", token.content)
    return aligner.finish()


def _add_inline(
    aligner: Aligner, opening: Token, children: Sequence[Token], depth: int, label: str
) -> None:
    text = _shown(children)
    text = label + text if text.strip() else ""
    parts = [child for child in children if child.type != "text" or child.content.strip()]
    if opening.type == "heading_open":
        aligner.add("heading", text, level=int(opening.tag[1]))
    elif depth and _is_wholly(parts, "link") and str(parts[0].attrGet("href")).startswith("#"):
        aligner.add("matter", text)
    elif depth:
        aligner.add("item", text, level=depth)
    elif _is_wholly(parts, "strong") and not text.endswith((".", "!")):
        aligner.add("heading", text, level=MINOR_LEVEL)
    else:
        aligner.add("paragraph", text)


def _is_wholly(parts: Sequence[Token], kind: str) -> bool:
    edges = [part for part in parts if part.type.startswith(kind)]
    return len(edges) == 2 and edges[0] is parts[0] and edges[1] is parts[-1]


def _is_comment(token: Token) -> bool:
    return token.type == "html_inline" and token.content.startswith("<!--")


def _shown(children: Sequence[Token]) -> str:
    pieces, struck, raised = [], 0, False
    for child in children:
        tag = _TAG.fullmatch(child.content) if child.type == "html_inline" else None
        if tag and tag[2].lower() in _UNSHOWN_TAGS:
            struck = max(struck + (-1 if tag[1] else 1), 0)
        elif tag and tag[2].lower() == "sup":
            raised = not tag[1]
        elif child.tag == "s":
            struck += child.nesting
        elif struck > 0 or child.type == "image" or _is_comment(child):
            continue
        elif child.type in ("softbreak", "hardbreak") or (tag and tag[2].lower() == "br"):
            pieces.append("\n")
        elif not tag:
            pieces.append(superscript(child.content) if raised else child.content)
    return "".join(pieces)
