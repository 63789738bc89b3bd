"""What floats over an .xlsx sheet: text boxes, charts, SmartArt, tick boxes and open notes."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from lxml import etree

from zoomqa.documents.formats.drawings.charts import add_chart
from zoomqa.documents.formats.drawings.diagrams import add_diagram
from zoomqa.documents.formats.drawings.parts import Element, is_on, tag_of
from zoomqa.documents.formats.drawings.text import paragraphs_of
from zoomqa.documents.formats.sheets.grid import Drawing, Sheet
from zoomqa.documents.formats.sheets.package import Link, Package, link_id, paths_of
from zoomqa.documents.formats.sheets.styles import Style, text_of
from zoomqa.documents.formats.sheets.worksheet import Worksheet, area_of
from zoomqa.documents.formats.writer import Marks, Writer

_RANGE = re.compile(r"(?:'(.+)'|([^'!]+))!(\$?[A-Z]{1,3}\$?\d{1,7}(?::\$?[A-Z]{1,3}\$?\d{1,7})?)")


class Shapes:
    def __init__(
        self,
        package: Package,
        worksheets: Sequence[Worksheet],
        styles: Sequence[Style],
        was_stale: bool,
    ) -> None:
        self._package, self._styles, self._was_stale = package, styles, was_stale
        self._worksheets = {worksheet.sheet.title: worksheet for worksheet in worksheets}

    def of(self, sheet: Sheet, path: str) -> list[Drawing]:
        links, drawings = self._package.links(path), list[Drawing]()
        for part in paths_of(links, "drawing"):
            drawings += self._drawings(sheet, self._package.root(part), self._package.links(part))
        drawings += self._controls(sheet, links)
        return sorted(drawings, key=lambda drawing: drawing.row or 0)

    def _drawings(
        self, sheet: Sheet, root: Element, links: dict[str | None, Link]
    ) -> Iterator[Drawing]:
        pictures = 0
        for shape, row in _shown(root, sheet):
            if tag_of(shape) == "pic":
                pictures += 1
            elif tag_of(shape) != "graphicFrame":
                if paragraphs := paragraphs_of(shape):
                    yield Drawing.of_text(row, paragraphs)
            elif link := _linked(shape, links, "chart", "id"):
                yield Drawing(row, partial(_add, add_chart, self._chart(link.path)))
            elif link := _linked(shape, links, "relIds", "dm"):
                yield Drawing(row, partial(_add, add_diagram, self._package.read(link.path)))
            else:
                sheet.warn(f"left out a slicer or other object at row {row or 1}")
        if pictures:
            sheet.warn(f"left out {'a picture' if pictures == 1 else f'{pictures:,} pictures'}")

    def _chart(self, path: str) -> bytes:
        """Programs save one with no values, or with those of formulas they didn't calculate."""
        root = self._package.root(path)
        for reference in list(root.iter("{*}numRef", "{*}strRef")):
            if self._was_stale or reference.find(".//{*}pt") is None:
                self._refresh(reference)
        return etree.tostring(root)

    def _refresh(self, reference: Element) -> None:
        found = _RANGE.fullmatch(reference.findtext("{*}f") or "")
        source = found and self._worksheets.get((found[1] or found[2]).replace("''", "'"))
        if not found or not source:
            return
        left, top, right, bottom = area_of(found[3])
        source.sheet.book.count((bottom - top + 1) * (right - left + 1))
        cells = (
            (row, column) for row in range(top, bottom + 1) for column in range(left, right + 1)
        )
        places = list(filter(source.sheet.is_seen, cells))
        space = str(reference.tag).removesuffix(tag_of(reference))
        del reference[1:]
        cache = etree.SubElement(reference, str(reference.tag).removesuffix("Ref") + "Cache")
        etree.SubElement(cache, f"{space}ptCount", val=str(len(places)))
        for number, place in enumerate(places):
            if (saved := source.saved.get(place)) is not None:
                point = etree.SubElement(cache, f"{space}pt", idx=str(number))
                text = "".join(run.text for run in saved) if isinstance(saved, tuple) else saved
                etree.SubElement(point, f"{space}v").text = " ".join(str(text).split())
                if isinstance(saved, float):
                    style = source.styles.get(place, 0)
                    point[0].text = f"{saved:.15g}"
                    point.set("formatCode", [*self._styles[style : style + 1], Style()][0].code)

    def _controls(self, sheet: Sheet, links: dict[str | None, Link]) -> Iterator[Drawing]:
        """These are still saved in VML, which Excel writes too loosely for a strict parser."""
        parser = etree.XMLParser(resolve_entities=False, recover=True)
        notes = {
            area_of(note.get("ref", ""))[:2]: text_of(text)
            for part in paths_of(links, "comments")
            for note in self._package.root(part).iter("{*}comment")
            for text in note.iterchildren("{*}text")
        }
        for part in paths_of(links, "vmlDrawing"):
            root = etree.fromstring(self._package.read(part), parser)
            for control in root.iter("{*}ClientData") if root is not None else ():
                shape, kind = control.getparent(), control.get("ObjectType")
                anchor = re.findall(r"\d+", control.findtext("{*}Anchor") or "")
                row = int(anchor[2]) + 1 if len(anchor) > 2 else None
                if re.search(r"visibility:\s*hidden", shape.get("style", "")):
                    continue
                text = " ".join("".join(shape.xpath("*[local-name()='textbox']//text()")).split())
                if kind == "Note":
                    column, row = (
                        int(control.findtext(f"{{*}}{n}") or 0) + 1 for n in ("Column", "Row")
                    )
                    note = notes.get((column, row), "")
                    text = note if isinstance(note, str) else "".join(run.text for run in note)
                elif kind in ("Checkbox", "Radio"):
                    is_ticked = (control.findtext("{*}Checked") or "").strip() == "1"
                    text = f"{'☒' if is_ticked else '☐'} {text}"
                elif kind in ("Drop", "List", "Pict"):
                    sheet.warn(f"left out a list box or an embedded object at row {row or 1}")
                if text and row not in sheet.hidden_rows:
                    yield Drawing.of_text(row, [text])


def _add(
    add: Callable[[Writer, bytes, Marks], None], xml: bytes, writer: Writer, marks: Marks
) -> None:
    add(writer, xml, marks)


def _linked(frame: Element, links: dict[str | None, Link], tag: str, name: str) -> Link | None:
    return next((links.get(link_id(each, name)) for each in frame.iter(f"{{*}}{tag}")), None)


def _shown(
    parent: Element, sheet: Sheet, row: int | None = None
) -> Iterator[tuple[Element, int | None]]:
    """Each shape that can be seen, with the row that it begins in."""
    if first := parent.findtext("{*}from/{*}row"):
        row = int(first) + 1
        if parent.get("editAs", "twoCell") == "twoCell" and _is_squeezed_out(parent, sheet):
            return
    for child in parent:
        tag, details = tag_of(child), child.find("*/{*}cNvPr")
        if tag == "AlternateContent":
            yield from _shown(child[0], sheet, row) if len(child) else ()
        elif tag in ("sp", "pic", "graphicFrame", "grpSp") and details is not None:
            if not is_on(details.get("hidden")):
                yield from _shown(child, sheet, row) if tag == "grpSp" else [(child, row)]
        elif tag.endswith("Anchor"):
            yield from _shown(child, sheet, row)


def _is_squeezed_out(anchor: Element, sheet: Sheet) -> bool:
    """A shape that is sized with its cells is hidden with them."""
    for axis, hidden in (("row", sheet.hidden_rows), ("col", sheet.hidden_columns)):
        first, last = (anchor.findtext(f"{{*}}{end}/{{*}}{axis}") for end in ("from", "to"))
        if (
            first
            and last
            and all(n + 1 in hidden for n in range(int(first), max(int(last), int(first) + 1)))
        ):
            return True
    return False
