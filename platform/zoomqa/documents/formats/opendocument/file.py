"""An OpenDocument file's parts, and what its text refers to: changes, controls and objects."""

import posixpath
import re

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats.drawings.parts import Element, parse, tag_of
from zoomqa.documents.formats.flows import MAX_CELLS
from zoomqa.documents.formats.opendocument.styles import Styles
from zoomqa.documents.formats.sheets.ods_styles import settings_of
from zoomqa.documents.formats.word.package import Package, Size

_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_MATH_WORDS = {"over": "/", "times": "×", "cdot": "⋅", "sqrt": "√", "{": "(", "}": ")"}
_MATH_WORD = re.compile(r"\b(?:over|times|cdot|sqrt)\b|[{}]")


def is_drawn(element: Element) -> bool:
    return str(element.tag).startswith(_DRAWING)


class File:
    def __init__(self, data: bytes, name: str) -> None:
        self._name, self._package = name, Package(data, name, Size())
        manifest = self._package.read("META-INF/manifest.xml") or b""
        if b"encryption-data" in manifest:
            raise ZoomQAError(f"{name}: needs a password; save a plain copy")
        content = self.root("content.xml")
        if content is None or (body := content.find("{*}body/*")) is None:
            raise ValueError("it holds no document")
        self.body, shared = body, self.root("styles.xml")
        roots = [] if shared is None else [shared]
        self.styles, self.master_styles = Styles([*roots, content]), Styles(roots)
        self.masters = [each for root in roots for each in root.iterfind("{*}master-styles/*")]
        regions = body.iterfind("{*}tracked-changes/{*}changed-region[{*}deletion]")
        self._deletions = {settings_of(region).get("id") for region in regions}
        self._open_deletions: set[str | None] = set()
        self._controls = {settings_of(c).get("id"): c for c in body.iterfind("{*}forms//{*}form/*")}
        self._cells = 0

    def root(self, path: str) -> Element | None:
        xml = self._package.read(path)
        return parse(xml) if xml else None

    def title(self) -> str:
        meta = self.root("meta.xml")
        return "" if meta is None else meta.findtext("{*}meta/{*}title", "")

    def count_cells(self, count: int) -> None:
        self._cells += count
        if self._cells > MAX_CELLS:
            raise ZoomQAError(f"{self._name}: over the limit of {MAX_CELLS:,} cells; split it")

    @property
    def is_deleting(self) -> bool:
        """Deleted text is mostly kept apart, but it may be left between two marks."""
        return bool(self._open_deletions)

    def follows_change(self, element: Element) -> bool:
        """Give it every element, in order. Returns whether that is the mark of a change."""
        tag = tag_of(element)
        if tag not in ("change-start", "change-end"):
            return False
        key = settings_of(element).get("change-id")
        if tag == "change-start" and key in self._deletions:
            self._open_deletions.add(key)
        else:
            self._open_deletions.discard(key)
        return True

    def embedded(self, holder: Element) -> Element | None:
        """The content of a `draw:object`."""
        path = settings_of(holder).get("href")
        return self.root(posixpath.join(path, "content.xml")) if path else next(iter(holder), None)

    def in_line(self, shape: Element) -> str | None:
        """The text of an equation or of a form's control, which are part of their sentence."""
        if tag_of(shape) == "control":
            control = self._controls.get(settings_of(shape).get("control", ""))
            return None if control is None else _control_text(control)
        holder = shape.find("{*}object")
        content = None if holder is None else self.embedded(holder)
        if content is None or tag_of(content) != "math":
            return None
        # As it was typed into the editor, which is close to how a person would write it.
        typed = " ".join(content.findtext(".//{*}annotation", "").split())
        return _MATH_WORD.sub(lambda word: _MATH_WORDS[word[0]], typed) or None


def _control_text(control: Element) -> str:
    own = settings_of(control)
    if tag_of(control) in ("checkbox", "radio"):
        is_ticked = own.get("current-state", own.get("state")) == "checked"
        is_ticked |= own.get("current-selected", own.get("selected")) == "true"
        return f" {'☒' if is_ticked else '☐'} {own.get('label', '')} "
    options = [settings_of(option) for option in control.iterfind("{*}option")]
    chosen = [
        option.get("label", "") for option in options if option.get("current-selected") == "true"
    ]
    if tag_of(control) == "password":
        return ""
    return ", ".join(chosen) or own.get("current-value") or own.get("value") or own.get("label", "")
