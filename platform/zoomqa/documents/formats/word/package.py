"""A Word file, rid of its revisions, alternatives and controls, which leaves what Word shows."""

from itertools import chain

from lxml import etree

from zoomqa.documents.formats.flow.blocks import NOT_FILLED_IN
from zoomqa.documents.formats.office.elements import OFF, Element, parse
from zoomqa.documents.formats.office.package import Package
from zoomqa.documents.formats.word.markup import M, R, W, child, is_on

MAX_PARAGRAPHS = 300_000

# A Strict file differs in these, and in the namespaces of drawings, which aren't looked at.
_STRICT = {
    b"http://purl.oclc.org/ooxml/wordprocessingml/main": W,
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": R,
    b"http://purl.oclc.org/ooxml/officeDocument/math": M,
}
_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_WORD_2010 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
_READABLE = (f"{W}t", f"{W}txbxContent", f"{W}numFmt", "{*}chart", "{*}relIds", "{*}oMath")
_REMOVED = (f"{W}del", f"{W}moveFrom")
_EARLIER_PROPERTIES = [f"{W}{of}PrChange" for of in ("p", "r", "sect", "tbl", "tr", "tc")]
_UNSHOWN = [W + name for name in ("sdtPr", "sdtEndPr", "customXmlPr", "smartTagPr", "rt")]
_WRAPPERS = [W + name for name in ("ins", "moveTo", "sdt", "sdtContent", "customXml", "smartTag")]


class WordPackage(Package):
    def root(self, path: str) -> Element | None:
        xml = self.read(path)
        if not xml:
            return None
        for strict, usual in _STRICT.items():
            xml = xml.replace(strict, usual.strip("{}").encode())
        root = parse(xml)
        if root.getroottree().docinfo.doctype:
            raise ValueError(f"{path} has a DTD, which Word doesn't allow")
        self.count(sum(1 for _ in root.iter(f"{W}p")), "paragraphs", MAX_PARAGRAPHS)
        return _simplify(root) if root.tag.startswith(W) else root


def _simplify(root: Element) -> Element:
    for alternatives in list(root.iter(f"{_ALTERNATIVES}AlternateContent")):
        _keep_one(alternatives)
    for control in list(root.iter(f"{W}sdt")):
        _show_value(control)
    etree.strip_elements(root, *_EARLIER_PROPERTIES, *_UNSHOWN)
    etree.strip_tags(root, f"{_ALTERNATIVES}*", *_WRAPPERS)
    _accept_deletions(root)
    _drop_unended_fields(root)
    return root


def _keep_one(alternatives: Element) -> None:
    """They hold the same thing, such as a text box, for newer and for older programs."""
    readable = (each for each in alternatives if next(each.iter(*_READABLE), None) is not None)
    kept = next(chain(readable, reversed(alternatives)), None)
    for each in list(alternatives):
        if each is not kept:
            each.clear()


def _show_value(control: Element) -> None:
    """A prompt, such as "Choose an item.", is no value; and a box may be drawn in any font."""
    content = child(control, "sdtContent")
    if content is None:
        return
    box = control.find(f"{W}sdtPr/{_WORD_2010}checkbox")
    if box is not None and not any(text.text in ("☐", "☒") for text in content.iter(f"{W}t")):
        state = box.find(f"{_WORD_2010}checked")
        is_ticked = state is not None and state.get(f"{_WORD_2010}val") not in OFF
        _overwrite(content, "☒" if is_ticked else "☐")
    elif is_on(control, "sdtPr", "showingPlcHdr") and content.find(f".//{W}sdt") is None:
        _overwrite(content, NOT_FILLED_IN)


def _overwrite(content: Element, text: str) -> None:
    shown = list(content.iter(f"{W}t", f"{W}sym"))
    for element in shown:
        element.tag, element.text = f"{W}t", ""
    if shown:
        shown[0].text = text
        etree.strip_elements(shown[0].getparent(), f"{W}rFonts")


def _accept_deletions(root: Element) -> None:
    joined = []
    for change in list(root.iter(*_REMOVED, f"{W}cellDel")):
        parent = change.getparent()
        if parent.tag in (f"{W}trPr", f"{W}tcPr"):
            parent.getparent().tag = f"{W}del"
        elif parent.tag == f"{W}rPr" and parent.getparent().tag == f"{W}pPr":
            joined.append(parent.getparent().getparent())
        else:  # The pages were laid out with the deleted text on them.
            for page_break in list(change.iter(f"{W}lastRenderedPageBreak")):
                change.addprevious(page_break)
    etree.strip_elements(root, *_REMOVED)
    _join_to_next([paragraph for paragraph in joined if paragraph.tag == f"{W}p"])


def _join_to_next(paragraphs: list[Element]) -> None:
    """Where a paragraph's mark is deleted, its text runs on, and takes the next one's format."""
    targets: dict[Element, Element] = {}
    for paragraph in reversed(dict.fromkeys(paragraphs)):
        following = next(paragraph.itersiblings(f"{W}p", f"{W}tbl"), None)
        if following is not None and following.tag == f"{W}p":
            target = targets[paragraph] = targets.get(following, following)
            for part in reversed(list(paragraph)):
                if part.tag != f"{W}pPr":
                    target.insert(0, part)
    for paragraph in targets:
        paragraph.getparent().remove(paragraph)


def _drop_unended_fields(root: Element) -> None:
    """Or else all that follows one would be taken for its code."""
    unended = []
    for mark in root.iter(f"{W}fldChar"):
        if mark.get(f"{W}fldCharType") == "begin":
            unended.append(mark)
        elif mark.get(f"{W}fldCharType") == "end" and unended:
            unended.pop()
    for mark in unended:
        mark.clear()
