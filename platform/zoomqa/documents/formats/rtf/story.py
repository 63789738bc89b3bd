"""Reads any flow of text: the body, a note, a header, a text box."""

from collections import Counter
from dataclasses import dataclass, field

from zoomqa.documents.formats.flow.blocks import (
    BODY_TEXT,
    BULLET,
    NOTE,
    PAGE,
    PAGE_NUMBER,
    Block,
    Unread,
)
from zoomqa.documents.formats.flow.paragraphs import note_text, paragraphs
from zoomqa.documents.formats.flow.sections import Labels
from zoomqa.documents.formats.flow.tables import embedded_and_unread, one_line
from zoomqa.documents.formats.rtf import words
from zoomqa.documents.formats.rtf.fields import equation_text, field_text, is_large, lacks_result
from zoomqa.documents.formats.rtf.fonts import Declarations
from zoomqa.documents.formats.rtf.groups import Group, Word
from zoomqa.documents.formats.rtf.tables import RowFormat, TableBuilder
from zoomqa.documents.formats.rtf.words import State
from zoomqa.documents.formats.symbols import UNKNOWN_SYMBOL
from zoomqa.documents.formats.writer import PICTURE, joined_runs


@dataclass
class _Draft:
    """The paragraph that is being read."""

    pieces: list[tuple[str, bool]] = field(default_factory=list)  # Each, and whether it is raised.
    is_bold: bool = True
    number: str | None = None
    notes: list[str] = field(default_factory=list)
    after: list[Block] = field(default_factory=list)


class Story:
    def __init__(self, declared: Declarations, is_running: bool = False) -> None:
        self.margins: list[Group] = []
        self._declared, self._is_running = declared, is_running
        self._draft, self._tables, self._row = _Draft(), TableBuilder(), RowFormat()
        self._labels, self._note_counts = Labels(), Counter[str]()
        self._last: State = {}  # A last paragraph may have no mark of its own.

    def blocks(self, group: Group, state: State) -> list[Block]:
        self._walk(group, state)
        self._end_paragraph(self._last, 0)
        return self._tables.finish()

    def _walk(self, group: Group, state: State) -> None:
        """What a group sets lasts until it ends."""
        for token in group:
            if isinstance(token, Group):
                self._group(token, state)
            elif not isinstance(token, Word):
                self._text(token, state)
            elif token.name in words.SETTINGS:
                state = words.applied(token, state)
            else:
                self._act(token, state)

    def _text(self, text: bytearray | str, state: State) -> None:
        font, wide_font = state.get("f"), state.get("wide font") if state.get("dbch") else None
        is_code = isinstance(text, bytearray) and text.strip() and words.is_seen(state)
        if is_code and self._declared.is_unknown_symbols(font):
            self._draft.after.append(Unread(UNKNOWN_SYMBOL, PAGE))
            text = " "  # As a letter, it would be misread.
        self._add(self._declared.decoded(text, font, wide_font), state)

    def _group(self, group: Group, state: State) -> None:
        name = group.name
        if name in words.MARGINS:
            self.margins.append(group)
        elif name == "nesttableprops":
            outer = self._row
            self._walk(group, state)
            self._row = outer
        elif name in ("footnote", "listtext", "pntext", "shp", "shpgrp", "do", "object"):
            if words.is_seen(state):
                self._aside(group, state)
        elif name == "pict":
            if words.is_seen(state) and is_large(group):
                self._draft.after.append(Unread(PICTURE, PAGE))
        elif name == "upr":  # The same text twice, the second time in Unicode.
            for unicode in group.find("ud"):
                self._walk(unicode, state)
        elif name == "mmath":
            self._add(equation_text(group, self._declared), state)
        elif name == "field":
            self._field(group, state)
        elif name not in words.UNSEEN and (name in words.KNOWN or not group.is_optional):
            self._walk(group, state)

    def _field(self, group: Group, state: State) -> None:
        if (text := field_text(group, self._declared, self._is_running)) is not None:
            self._add(text, state)
        elif lacks_result(group, self._declared) and words.is_seen(state):
            self._draft.after.append(Unread("a field with no saved value", PAGE))
        else:
            self._walk(group, state)

    def _aside(self, group: Group, state: State) -> None:
        """What has paragraphs of its own."""
        draft, font = self._draft, {key: state[key] for key in ("f",) if key in state}

        def blocks(own: Group) -> list[Block]:
            return Story(self._declared, self._is_running).blocks(own, font)

        if group.name == "footnote":
            kind, own = "endnote" if "ftnalt" in group.words() else "footnote", blocks(group)
            self._note_counts[kind] += 1
            draft.notes.append(note_text(f"{kind} {self._note_counts[kind]}", own))
            draft.after += embedded_and_unread(own)
            draft.pieces.append((NOTE, False))
        elif group.name in ("listtext", "pntext"):  # Saved for readers that can't count.
            draft.number = one_line(blocks(group))
        elif group.name == "object":
            kind = "".join(map(self._declared.plain, group.find("objclass"))) or "unnamed"
            draft.after += [Unread(f"an embedded object ({kind})", PAGE)]
            draft.after += [block for result in group.find("result") for block in blocks(result)]
        else:
            for text in group.find("shptxt", "dptxbxtext", "shprslt"):
                if text.name != "shprslt":  # The same again, for older programs.
                    draft.after += blocks(text)

    def _act(self, word: Word, state: State) -> None:
        name, depth = word.name, state.get("itap") or state.get("intbl", 0)
        if name in words.CHARACTERS:
            self._add(words.CHARACTERS[name], state)
        elif name == "chpgn" and self._is_running:
            self._add(PAGE_NUMBER, state)
        elif name in ("par", "sect") and not words.is_hidden(state):
            self._end_paragraph(state, depth)
        elif name in ("cell", "nestcell"):
            depth = 1 if name == "cell" else max(depth, 2)
            self._end_paragraph(state, depth)
            self._tables.end_cell(depth)
        elif name in ("row", "nestrow"):
            self._tables.end_row(self._row, 1 if name == "row" else max(depth, 2))
        elif name == "trowd":
            self._row = RowFormat()
        else:
            self._row.apply(word)

    def _add(self, text: str, state: State) -> None:
        if words.is_seen(state):
            is_raised = bool(state.get("super") or state.get("up", 0) > 0)
            self._draft.pieces.append((text, is_raised))
            self._draft.is_bold &= bool(state.get("b")) or not any(map(str.isalpha, text))
            self._last = state

    def _end_paragraph(self, state: State, depth: int) -> None:
        draft, self._draft = self._draft, _Draft()
        text = joined_runs(draft.pieces)
        # A character past the first 65,536 comes in two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if "\ufffd" in text:
            draft.after.append(Unread("letters that aren't in their font's code page", PAGE))
        kind, level = self._declared.styles.get(state.get("s", 0), ("paragraph", 1))
        if kind == "paragraph" and 0 <= state.get("outlinelevel", BODY_TEXT) < BODY_TEXT:
            kind, level = "heading", state["outlinelevel"] + 1
        label = None
        if draft.number is not None:
            label = self._labels.of(draft.number, state.get("ilvl", 0), str(state.get("ls")))
        elif state.get("ls") and text.strip():
            label = BULLET
            draft.after.append(Unread("a list's numbers or bullets, which weren't saved", PAGE))
        own = paragraphs(text, kind, level, label=label, is_bold=draft.is_bold, notes=draft.notes)
        self._tables.add([*own, *draft.after], depth)
