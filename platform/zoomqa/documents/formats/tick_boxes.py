"""Tick boxes in words. Given "☐ Yes ☒ No", a small reader answers "Yes"."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, groupby, zip_longest
from operator import not_
from typing import NamedTuple

EMPTY, TICKED = ("☐",), ("☒", "☑")
YES, NO = "yes (ticked)", "no (not ticked)"

_ALONE = {YES: "☒", NO: "☐"}
_UNDER_REPLY = {YES: "ticked", NO: ""}
_BOX = re.compile("([☐☒☑])")
# These are bullets, blanks and footnote marks too, so they count only where a line has both kinds.
_LIKE_EMPTY = re.compile(r"[☐□◻❑❒❏▢⬜○◯⚪]|\[[ \u00a0_]{1,3}\]|\([ \u00a0]{1,3}\)")
_LIKE_TICKED = re.compile(r"[\[(] ?[xX✓✔✗✘√] ?[\])]|[☒☑■◼▣⊠⌧⬛✅✓✔✗✘●◉⦿⚫]")
_ANY_BOX = re.compile(rf"[☒☑]|\[[xX]\]|{_LIKE_EMPTY.pattern}")
_TYPED_AT_START = re.compile(r"^\s*\[([ xX])\](?=\s+[A-Z])")
_REPLY = (
    r"(?i:yes|no|y|n|n/?a|not applicable|true|false|unknown|unsure|don['’]t know"
    r"|ja|nein|oui|non|s[ií]|はい|いいえ)"
)
_IS_REPLY = re.compile(_REPLY)
_UNTICKED_REPLY = re.compile(rf"{_REPLY} \(not ticked\)")
_TICKED_REPLY = re.compile(rf"{_REPLY} \(ticked\)")
_LABEL_END = re.compile(rf"^{_REPLY}(?=\.(?: |$)| \(| If\b| [A-Z][^:?]*[:?]$)|(?=\t|  )|$")
_LABEL_START = re.compile(rf"(?s).*(?:[:?：？\t]|  |\s(?={_REPLY}$))|")
_ENDS_IN_REPLY = re.compile(rf"(?:^|\s){_REPLY}:?$")
_BETWEEN_OPTIONS = " \t,;/|:"


class _Option(NamedTuple):
    label: str
    is_ticked: bool


def in_words(text: str) -> str:
    """A text without tick boxes is unchanged."""
    if not _ANY_BOX.search(text):
        return text
    lines = list(map(_line_in_words, text.split("\n")))
    return "\n".join(compress(lines, map(not_, unchosen_replies(lines))))


def in_table(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each row's cells in words."""
    worded = [list(map(in_words, row)) for row in rows]
    top_row = next((row for row in worded if sum(map(bool, row)) > 1), [])
    return [_in_row(row, top_row) if "ticked)" in "".join(row) else row for row in worded]


def _is_reply(text: str) -> bool:
    """Such as "Yes" or "N/A", which means nothing without its question."""
    return _IS_REPLY.fullmatch(text.strip()) is not None


def unchosen_replies(neighbours: Sequence[str]) -> Iterator[bool]:
    """For each of some cells or lines in words, whether it is a reply beside the one chosen."""
    for _, group in groupby(neighbours, lambda text: bool(_reply_in(text) or not text)):
        replies = list(map(_reply_in, group))
        is_answered = YES in replies
        yield from (is_answered and reply == NO for reply in replies)


def without_unchosen(neighbours: Sequence[str]) -> list[str]:
    """Each of those replies is left empty."""
    marked = zip(neighbours, unchosen_replies(neighbours), strict=True)
    return ["" if is_unchosen else text for text, is_unchosen in marked]


def _in_row(cells: list[str], top_row: Sequence[str]) -> list[str]:
    """Of cells in words. A box alone belongs to its column's name, or to the cell beside it."""
    if any(cell in _ALONE for cell in cells):
        if any(name in _ALONE for name in top_row) or any(map(_is_reply, cells)):
            cells = _beside_their_labels(cells)
        elif YES in cells:  # "Yes: no; No: yes" would help nobody.
            named = zip_longest(top_row[: len(cells)], cells, fillvalue="")
            cells = [_UNDER_REPLY.get(c, c) if _is_reply(name) else c for name, c in named]
    return without_unchosen(cells)


def _beside_their_labels(cells: list[str]) -> list[str]:
    filled = [column for column, cell in enumerate(cells) if cell]
    step = -1 if cells[filled[-1]] in _ALONE else 1
    cells = list(cells)
    for place, column in enumerate(filled):
        if cells[column] in _ALONE and 0 <= place + step < len(filled):
            beside = filled[place + step]
            if _is_reply(cells[beside]):
                cells[beside] = in_words(f"{_ALONE[cells[column]]} {cells[beside]}")
                cells[column] = ""
            elif step > 0 and cells[beside] not in _ALONE:
                cells[column], cells[beside] = cells[beside], cells[column]
    return cells


def _reply_in(text: str) -> str:
    return YES if _TICKED_REPLY.fullmatch(text) else NO if _UNTICKED_REPLY.fullmatch(text) else ""


def _line_in_words(line: str) -> str:
    line = _TYPED_AT_START.sub(lambda box: "☐" if box[1] == " " else "☒", line)
    is_improvised = _LIKE_EMPTY.search(line) and _LIKE_TICKED.search(line)
    boxed = _LIKE_TICKED.sub("☒", _LIKE_EMPTY.sub("☐", line)) if is_improvised else line
    pieces = _BOX.split(boxed)
    if len(pieces) == 1:
        return line
    texts, ticks = [text.strip() for text in pieces[::2]], [box in TICKED for box in pieces[1::2]]
    in_sentence = texts[0][-1:].isalpha() and texts[1][:1].islower() and not _is_reply(texts[1])
    if in_sentence and (len(ticks) == 1 or boxed != line):
        return line  # As in "Mark with ☒ what applies", or "Pay [ ] in [X] days".
    ends_in_box = texts[0] and not any(map(str.isalnum, texts[-1]))
    labels_lead = ends_in_box or (len(ticks) > 1 and _ENDS_IN_REPLY.search(texts[0]))
    said: list[str] = []
    options: list[_Option] = []
    for part in _labels_before(texts, ticks) if labels_lead else _labels_after(texts, ticks):
        if isinstance(part, _Option):
            options.append(part)
        elif part:
            said += [f"{_choice(options)}.", part] if options else [part]
            options = []
    return " ".join([*said, _choice(options)] if options else said)


def _labels_after(texts: list[str], ticks: list[bool]) -> Iterator[str | _Option]:
    yield texts[0]
    for is_ticked, text in zip(ticks, texts[1:], strict=True):
        end = next(_LABEL_END.finditer(text)).end()
        yield _Option(text[:end].strip(_BETWEEN_OPTIONS), is_ticked)
        yield text[end:].lstrip(f"{_BETWEEN_OPTIONS}.")


def _labels_before(texts: list[str], ticks: list[bool]) -> Iterator[str | _Option]:
    for is_ticked, text in zip(ticks, texts, strict=False):
        text = text.rstrip(":")
        start = next(_LABEL_START.finditer(text)).end()
        yield text[:start].lstrip(f"{_BETWEEN_OPTIONS}.").rstrip()
        yield _Option(text[start:].strip(_BETWEEN_OPTIONS), is_ticked)
    yield texts[-1].lstrip(f"{_BETWEEN_OPTIONS}.")


def _choice(options: Sequence[_Option]) -> str:
    """What is chosen comes first, and what isn't has a sentence of its own."""
    if len(options) == 1 and not _is_reply(options[0].label):
        label, state = options[0].label.removesuffix("."), YES if options[0].is_ticked else NO
        return f"{label}: {state}" if label else state
    if not any(option.label for option in options):
        return ", ".join(YES if option.is_ticked else NO for option in options)
    chosen = ", ".join(option.label for option in options if option.is_ticked and option.label)
    others = [option.label for option in options if not option.is_ticked and option.label]
    if len(options) == 1:
        return f"{chosen} (ticked)" if chosen else f"{others[0]} (not ticked)"
    # That "Yes" isn't ticked goes without saying, and a reader would repeat it.
    rest = ", ".join(label for label in others if not _is_reply(label))
    verdict = f"{chosen} (ticked)" if chosen else "(nothing is ticked)"
    return f"{verdict}. Not ticked: {rest}" if rest else verdict
