"""What floats over an .xlsx sheet: text boxes, charts, SmartArt, tick boxes and open notes."""

import re
from collections.abc import Iterator, Sequence

from lxml import etree

from zoomqa.documents.formats.drawings.graphics import graphic_in
from zoomqa.documents.formats.drawings.text import paragraphs_of
from zoomqa.documents.formats.office.elements import Element, area_of_extent, is_on, parse, tag_of
from zoomqa.documents.formats.office.package import Link, Package, Part, paths_of
from zoomqa.documents.formats.sheets.grid import USUAL_CELL, Drawing, Sheet
from zoomqa.documents.formats.sheets.styles import Style, text_of
from zoomqa.documents.formats.sheets.worksheet import Worksheet, area_of, plain
from zoomqa.documents.formats.writer import LARGE_PICTURE, PICTURE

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
        for part in self._package.parts(links, "drawing"):
            drawings += self._drawings(sheet, part)
        drawings += self._controls(sheet, links)
        return sorted(drawings, key=lambda drawing: drawing.row or 0)

    def _drawings(self, sheet: Sheet, part: Part) -> Iterator[Drawing]:
        for shape, row in _shown(part.root, sheet):
            if tag_of(shape) == "pic":
                if _picture_area(shape) >= LARGE_PICTURE:
                    yield Drawing.left_out(row, PICTURE)
            elif tag_of(shape) != "graphicFrame":
                if paragraphs := paragraphs_of(shape):
                    yield Drawing.of_text(row, paragraphs)
            elif graphic := graphic_in(shape, part):
                yield Drawing(row, graphic._replace(refresh=self._refresh_chart).add)
            else:
                yield Drawing.left_out(row, "a slicer or other object")

    def _refresh_chart(self, chart: Element) -> None:
        """Programs save one with no values, or with those of formulas they didn't calculate."""
        for reference in list(chart.iter("{*}numRef", "{*}strRef")):
            if self._was_stale or reference.find(".//{*}pt") is None:
                self._refresh(reference)

    def _refresh(self, reference: Element) -> None:
        found = _RANGE.fullmatch(reference.findtext("{*}f") or "")
        source = found and self._worksheets.get((found[1] or found[2]).replace("''", "'"))
        if not found or not source:
            return
        left, top, right, bottom = area_of(found[3])
        source.sheet.book.count_cells((bottom - top + 1) * (right - left + 1))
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
                text = f"{saved:.15g}" if isinstance(saved, float) else str(plain(saved))
                etree.SubElement(point, f"{space}v").text = " ".join(text.split())
                if isinstance(saved, float):
                    point.set("formatCode", source.style_at(place, self._styles).code)

    def _controls(self, sheet: Sheet, links: dict[str, Link]) -> Iterator[Drawing]:
        """These are still saved in VML, which Excel writes too loosely for a strict parser."""
        notes = {
            area_of(note.get("ref", ""))[:2]: text_of(text)
            for part in self._package.parts(links, "comments")
            for note in part.root.iter("{*}comment")
            for text in note.iterchildren("{*}text")
        }
        for xml in filter(None, map(self._package.read, paths_of(links, "vmlDrawing"))):
            root = parse(xml, recover=True)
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
                    text = str(plain(notes.get((column, row), "")))
                elif kind in ("Checkbox", "Radio"):
                    is_ticked = (control.findtext("{*}Checked") or "").strip() == "1"
                    text = f"{'☒' if is_ticked else '☐'} {text}"
                elif kind in ("Drop", "List", "Pict"):
                    yield Drawing.left_out(row, "a list box or an embedded object")
                if text and row not in sheet.hidden_rows:
                    yield Drawing.of_text(row, [text])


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


def _picture_area(picture: Element) -> float:
    """In square points."""
    anchor = picture.getparent()
    extents = [*anchor.iterfind("{*}ext"), *picture.iterfind("{*}spPr/{*}xfrm/{*}ext")]
    area = next(filter(None, map(area_of_extent, extents)), 0)
    return area or USUAL_CELL * len(_covered(anchor, "row")) * len(_covered(anchor, "col"))


def _covered(anchor: Element, axis: str) -> range:
    """The rows or the columns from a shape's one corner to the other, if it names both."""
    first, last = (anchor.findtext(f"{{*}}{end}/{{*}}{axis}") for end in ("from", "to"))
    return range(int(first) + 1, max(int(last), int(first) + 1) + 1) if first and last else range(0)


def _is_squeezed_out(anchor: Element, sheet: Sheet) -> bool:
    """A shape that is sized with its cells is hidden with them."""
    for axis, hidden in (("row", sheet.hidden_rows), ("col", sheet.hidden_columns)):
        covered = _covered(anchor, axis)
        if covered and all(number in hidden for number in covered):
            return True
    return False
