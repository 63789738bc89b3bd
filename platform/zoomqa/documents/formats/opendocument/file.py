"""An OpenDocument file's parts, and what its text refers to: changes, controls and objects."""

import posixpath
import re
from functools import partial

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats.office.elements import (
    POINT,
    Element,
    attributes_of,
    length_of,
    tag_of,
)
from zoomqa.documents.formats.office.package import Package
from zoomqa.documents.formats.opendocument.charts import add_chart
from zoomqa.documents.formats.opendocument.styles import Styles
from zoomqa.documents.formats.writer import LARGE_PICTURE, WriteStep

_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_MATH_WORDS = {"over": "/", "times": "×", "cdot": "⋅", "sqrt": "√", "{": "(", "}": ")"}
_MATH_WORD = re.compile(r"\b(?:over|times|cdot|sqrt)\b|[{}]")


def is_large_picture(frame: Element) -> bool:
    """A picture that comes after an object or a table only stands in for that."""
    width, height = (length_of(attributes_of(frame).get(s)) / POINT for s in ("width", "height"))
    return len(frame) > 0 and tag_of(frame[0]) == "image" and width * height >= LARGE_PICTURE


def is_drawn(element: Element) -> bool:
    return str(element.tag).startswith(_DRAWING)


class File:
    def __init__(self, package: Package) -> None:
        self.package = package
        if b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise ZoomQAError(f"{package.name}: needs a password; save a plain copy")
        content = package.root("content.xml")
        if content is None or (body := content.find("{*}body/*")) is None:
            raise ValueError("it holds no document")
        self.body, shared = body, self.package.root("styles.xml")
        roots = [] if shared is None else [shared]
        self.styles, self.master_styles = Styles([*roots, content]), Styles(roots)
        self.masters = [each for root in roots for each in root.iterfind("{*}master-styles/*")]
        regions = body.iterfind("{*}tracked-changes/{*}changed-region[{*}deletion]")
        self._deletions = {attributes_of(region).get("id") for region in regions}
        self._open_deletions: set[str | None] = set()
        self._controls = {
            attributes_of(c).get("id"): c for c in body.iterfind("{*}forms//{*}form/*")
        }

    def title(self) -> str:
        meta = self.package.root("meta.xml")
        return "" if meta is None else meta.findtext("{*}meta/{*}title", "")

    @property
    def is_deleting(self) -> bool:
        """Deleted text is mostly kept apart, but it may be left between two marks."""
        return bool(self._open_deletions)

    def follows_change(self, element: Element) -> bool:
        """Give it every element, in order. Returns whether that is the mark of a change."""
        tag = tag_of(element)
        if tag not in ("change-start", "change-end"):
            return False
        key = attributes_of(element).get("change-id")
        if tag == "change-start" and key in self._deletions:
            self._open_deletions.add(key)
        else:
            self._open_deletions.discard(key)
        return True

    def chart(self, holder: Element) -> WriteStep | None:
        """What writes a `draw:object`, if it is one."""
        content = self._embedded(holder)
        if content is None or content.find(".//{*}chart/{*}chart") is None:
            return None
        return partial(add_chart, content)

    def _embedded(self, holder: Element) -> Element | None:
        path = attributes_of(holder).get("href")
        return (
            self.package.root(posixpath.join(path, "content.xml"))
            if path
            else next(iter(holder), None)
        )

    def in_line(self, shape: Element) -> str | None:
        """The text of an equation or of a form's control, which are part of their sentence."""
        if tag_of(shape) == "control":
            control = self._controls.get(attributes_of(shape).get("control", ""))
            return None if control is None else _control_text(control)
        holder = shape.find("{*}object")
        content = None if holder is None else self._embedded(holder)
        if content is None or tag_of(content) != "math":
            return None
        # As it was typed into the editor, which is close to how a person would write it.
        typed = " ".join(content.findtext(".//{*}annotation", "").split())
        return _MATH_WORD.sub(lambda word: _MATH_WORDS[word[0]], typed) or None


def _control_text(control: Element) -> str:
    own = attributes_of(control)
    if tag_of(control) in ("checkbox", "radio"):
        is_ticked = own.get("current-state", own.get("state")) == "checked"
        is_ticked |= own.get("current-selected", own.get("selected")) == "true"
        return f" {'☒' if is_ticked else '☐'} {own.get('label', '')} "
    options = [attributes_of(option) for option in control.iterfind("{*}option")]
    chosen = [
        option.get("label", "") for option in options if option.get("current-selected") == "true"
    ]
    if tag_of(control) == "password":
        return ""
    return ", ".join(chosen) or own.get("current-value") or own.get("value") or own.get("label", "")
